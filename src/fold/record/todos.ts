// The to-do list as it stands, replayed from the calls that kept it.

import type { Action } from "../actions";
import { textField } from "../tools";
import { oneLine } from "./describe";
import { listed } from "./labels";

const FINISHED = /^(?:completed|done|cancelled)$/;
const FINISHED_SHOWN = 8;

interface Todo {
  readonly title: string;
  readonly status: string;
  readonly details?: string;
}

/** Writes the todo list as it last stood. */
export function writeTodos(actions: readonly Action[]): string[] {
  const todos = [...replayTodos(actions)];
  const finished = todos.filter(([, { status }]) => FINISHED.test(status));
  const hidden = new Set(finished.slice(0, -FINISHED_SHOWN));
  const lines = todos.flatMap((entry) => {
    const [id, { title, status, details }] = entry;
    const more = details && !FINISHED.test(status) ? `. ${oneLine(details, 300)}` : "";
    return hidden.has(entry) ? [] : `#${oneLine(`${id} ${status}: ${title}`, 200)}${more}`;
  });
  return listed(
    "The to-do list as it stands:",
    hidden.size > 0 ? [`${hidden.size} earlier ones are finished`, ...lines] : lines,
  );
}

/**
 * Replays the calls to the todo tools. Most hosts send the whole list each time; Claude Code's task tools change one
 * item, by its id.
 */
function replayTodos(actions: readonly Action[]): Map<string, Todo> {
  let todos = new Map<string, Todo>();
  for (const { kind, outcome, call, output } of actions) {
    if (kind !== "todo" || outcome !== "ok") continue;
    const input = Object(call.input);
    const list: unknown = input.todos ?? input.plan;
    const id = `${input.taskId ?? /^Task #(\w+) created/.exec(output)?.[1] ?? ""}`;
    if (Array.isArray(list)) {
      todos = new Map(
        list.map((item, at) => [`${Object(item).id ?? at + 1}`, readTodo(item, "content", "step", "description")]),
      );
    } else if (input.status === "deleted") todos.delete(id);
    else if (id && (input.subject || input.status || input.description)) {
      const { title = "", status = "pending", details } = todos.get(id) ?? {};
      const given = (name: string) => textField(input, name);
      todos.set(id, {
        title: given("subject") ?? title,
        status: given("status") ?? status,
        details: given("description") ?? details,
      });
    }
  }
  return todos;
}

function readTodo(item: unknown, ...titles: string[]): Todo {
  return { title: textField(item, ...titles) ?? "", status: textField(item, "status") ?? "pending" };
}
