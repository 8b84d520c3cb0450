import { expect, test } from "vitest";
import { splitQuotedRow } from "./quoted-cells";

test.each([
  ['1, "a, ""b""", "c"', ",", ["1", 'a, "b"', "c"]],
  ['"{""a"": ""x y"", ""n"": 0}",2', ",", ['{"a": "x y", "n": 0}', "2"]],
  ['x, "y"; "a; ""b"""', ";", ['x, "y"', 'a; "b"']],
  ['5" disk| "b"', "|", ['5" disk', "b"]],
])("a space before a cell's quote goes, and one inside a cell stays: %s", (row, delimiter, cells) => {
  expect(splitQuotedRow(row, delimiter)).toEqual({ cells, isOpen: false });
});
