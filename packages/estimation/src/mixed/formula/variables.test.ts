import { expect, test } from "vitest";
import type { Column } from "../../panel/column.ts";
import { classifyFormulaColumns } from "./column-uses.ts";
import { parseExpression } from "./parser.ts";
import { evaluateVariable } from "./variables.ts";

const columns = new Map<string, Column>([
  ["flag", { kind: "factor", labels: ["FALSE", "TRUE"], codes: Int32Array.of(0, 1, -1, 0, 1) }],
  ["x", { kind: "numeric", values: Float64Array.of(NaN, NaN, NaN, 1, 1) }],
]);

test.each([
  ["I(flag & x > 0)", [0, -1, -1, 0, 1]],
  ["I(x > 0 | flag)", [-1, 1, -1, 1, 1]],
  ["I(flag == TRUE)", [0, 1, -1, 0, 1]],
])("%s follows R's three-valued logic", (text, codes) => {
  expect(evaluateVariable(parseExpression(text), { length: 5, columns })).toMatchObject({
    codes: Int32Array.from(codes),
  });
});

test("a column is a group only if no term needs its values", () => {
  expect(
    classifyFormulaColumns(["y ~ year + factor(grade) + (1 + x | school/section) + (1 | year)"]),
  ).toEqual({
    groups: ["school", "section"],
    factors: ["grade"],
  });
});
