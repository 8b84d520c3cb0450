// Answers what the hosts' plugins ask about the fold.

import type { FoldQuestion, FoldReply } from "../hosts/plugin/questions";
import { type FoldCaller, foldByContent, isFoldOn, noteFoldFault, noteFoldUse, startFold, withdrawFold } from "./fold";

export function answerFoldQuestion(question: FoldQuestion, caller: FoldCaller): FoldReply {
  switch (question.type) {
    case "fold-start":
      return { folds: isFoldOn(caller) };
    case "fold":
      return question.byContent ? foldByContent(question, caller) : startFold(question, caller);
    case "fold-use":
      return { text: noteFoldUse(question.index, question.requests, caller) };
    case "fold-withdraw":
      withdrawFold(question.index, question.cause, caller);
      return {};
    case "fold-fault":
      noteFoldFault(question.cause, caller);
      return {};
  }
}
