import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChalklineError } from "../../errors/index.ts";
import { toFrame, simulateTable } from "../testing/tables.ts";
import { fitFormula } from "./fit-formula.ts";
import { listFormulaColumns, parseFormula } from "./formula.ts";
import type { TermList } from "./terms.ts";

const formatTerms = ({ intercept, terms }: TermList) =>
  [...(intercept ? ["1"] : []), ...terms.map((term) => term.join(":"))].join(" ");

describe("terms", () => {
  // As R's terms() lists them.
  it.each([
    ["a + b", "1 a b"],
    ["a * b", "1 a b a:b"],
    ["a:b + c", "1 c a:b"],
    ["b:a + a:b + a:a", "1 a b:a"],
    ["a / b / c", "1 a a:b a:b:c"],
    ["(a + b) / c", "1 a b a:b:c"],
    ["a + b %in% a", "1 a a:b"],
    ["(a + b) * (c + d)", "1 a b c d a:c a:d b:c b:d"],
    ["(a + b + c)^2", "1 a b c a:b a:c b:c"],
    ["a * b * c - a:b:c - b:a", "1 a b c a:c b:c"],
    ["a * b:c", "1 a b:c a:b:c"],
    ["0 + a", "a"],
    ["a - 1", "a"],
    ["-1 + a", "a"],
    ["0 + a + 1", "1 a"],
    ["I(a^2) + I(a*b/2) + log( a+1 )", "1 I(a^2) I(a * b/2) log(a + 1)"],
    ["`two words` + `a` + größe.2", "1 `two words` a größe.2"],
  ])("%s expands to %s", (right, expanded) => {
    expect(formatTerms(parseFormula(`y ~ ${right} + (1 | g)`).fixed)).toBe(expanded);
  });

  it.each([
    ["(x | g)", ["1 x | g"]],
    ["(0 + x | g)", ["x | g"]],
    ["(x - 1 | g)", ["x | g"]],
    ["(x + z || g)", ["1 | g", "x | g", "z | g"]],
    ["(0 + x + z || g)", ["x | g", "z | g"]],
    ["(1 | a:b)", ["1 | a:b"]],
    ["(1 | a/b/c)", ["1 | a", "1 | b:a", "1 | c:b:a"]],
    ["(x || a/b)", ["1 | a", "x | a", "1 | b:a", "x | b:a"]],
    ["((1 | a)) + (w + (1 | b)) - 1", ["1 | a", "1 | b"]],
  ])("%s gives the random terms %j", (right, terms) => {
    const { random } = parseFormula(`y ~ ${right}`);
    expect(random.map((part) => `${formatTerms(part)} | ${part.group.join(":")}`)).toEqual(terms);
  });

  it("lists the columns that formulas read", () => {
    expect(listFormulaColumns(["log(y) ~ I(x * `a b`) + (t | g/h)", "log(y) ~ x + (1 | k)"])).toEqual([
      "y",
      "x",
      "a b",
      "t",
      "g",
      "h",
      "k",
    ]);
  });
});

describe("a formula that cannot be fitted", () => {
  const frame = toFrame(simulateTable(1, 60));
  const buildSum = (count: number) => Array.from({ length: count }, (_, i) => `x${i}`).join(" + ");

  it.each([
    ["", /ends where it needs/],
    ["y + (1 | a)", /needs a response/],
    ["y ~ x ~ (1 | a)", /only one ~/],
    ["y ~ x", /needs a random term/],
    ["y ~ x + 1 | a", /own parentheses/],
    ["y ~ x * (1 | a)", /own parentheses/],
    ["y ~ x + (1 | a", /ends where it needs \)/],
    ["y ~ x z + (1 | a)", /"z" at character 7/],
    ["y ~ x^2 + (1 | a)", /inside I\(\)/],
    ["y ~ 2 + (1 | a)", /not a model term/],
    ["y ~ (0 | a)", /no intercept and no slope/],
    ["y ~ (x | 1)", /needs a grouping column/],
    ["y ~ y + (1 | a)", /also on the right/],
    ["y ~ height + (1 | a)", /"height", which is not a column. The columns are y, x/],
    ["f ~ x + (1 | a)", /f holds text/],
    ['y ~ I(f == "top") + (1 | a)', /No row has "top" in f/],
    ["y ~ log(t) + (1 | a)", /log\(t\) is infinite or undefined in row \d+/],
    ["y ~ sqrt(x) + (1 | a)", /sqrt\(x\) is infinite or undefined/],
    ["y ~ system(x) + (1 | a)", /calls system\(\), and the functions are/],
    ["y ~ I(process.exit(1)) + (1 | a)", /calls process.exit\(\)/],
    ["y ~ constructor + (1 | __proto__)", /"constructor", which is not a column/],
    [`y ~ ${"(".repeat(60)}x${")".repeat(60)} + (1 | a)`, /nested more than 50/],
    [`y ~ ${"x + ".repeat(1000)}(1 | a)`, /longer than 4000/],
    [`y ~ (${buildSum(60)})^60 + (1 | a)`, /more than 500 terms/],
    [`y ~ (${buildSum(40)} || a)`, /more than 30 random terms/],
    ["y ~ (a + f | c)", /limit is 20/],
    [`y ~ ${"(x * z * t * year | h) + ".repeat(2)}1`, /272 variances and covariances/],
  ])("is rejected with its cause (%#)", (formula, cause) => {
    expect(() => fitFormula(frame, formula)).toThrow(cause);
  });
});

describe("fuzzing", () => {
  const frame = toFrame(simulateTable(2, 150, [9, 6, 4]));
  const names = ["x", "z", "t", "year", "gaps", "f", "h", "a", "b", "c", "sub"];
  const { term } = fc.letrec<{ term: string }>((tie) => ({
    term: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...names),
      fc.constantFrom("0", "1", "I(x^2)", "I(t > 1)", "scale(z)", "factor(t)", "I(x - x)", "exp(t)"),
      fc
        .tuple(tie("term"), fc.constantFrom("+", "+", "*", ":", "/", "-"), tie("term"))
        .map((parts) => `(${parts.join(" ")})`),
    ),
  }));
  const bar = fc
    .tuple(
      fc.constantFrom("1", "x", "0 + t", "h", "x + gaps", "0 + f", "year", "x:h"),
      fc.constantFrom("|", "||"),
      fc.constantFrom("a", "b", "c", "a/sub", "b:h", "f"),
    )
    .map((parts) => `(${parts.join(" ")})`);
  const formulas = fc
    .tuple(term, fc.array(bar, { minLength: 1, maxLength: 2 }))
    .map(([fixed, bars]) => `y ~ ${[fixed, ...bars].join(" + ")}`);

  function ignoreChalklineError<Result>(attempt: () => Result): Result | undefined {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof ChalklineError)) throw error;
    }
  }

  it("parses any text or rejects it with a cause, and round-trips its formatted text", async () => {
    const symbols = [
      ..."~+-*/:^|()`'\"!&<.,; \n",
      "||",
      "%in%",
      "==",
      "I(",
      "log(",
      "1e999",
      "0",
      "1",
      "2",
      "x",
      "g",
    ];
    const randomSymbols = fc
      .array(fc.constantFrom(...symbols), { maxLength: 8 })
      .map((parts) => parts.join(""));
    const spliced = fc
      .tuple(
        formulas,
        fc.nat(60),
        fc.nat(3),
        fc.oneof(randomSymbols, fc.string({ unit: "binary", maxLength: 4 })),
      )
      .map(([text, at, removed, added]) => text.slice(0, at) + added + text.slice(at + removed));
    let read = 0;
    await fc.assert(
      fc.property(spliced, (text) => {
        const formula = ignoreChalklineError(() => parseFormula(text));
        if (!formula) return;
        read++;
        expect(parseFormula(formula.text)).toEqual(formula);
      }),
      { seed: 1, numRuns: 5000 },
    );
    expect(read).toBeGreaterThan(100);
  });

  it("fits any formula to finite values or rejects it with a cause", async () => {
    let fitted = 0;
    await fc.assert(
      fc.property(formulas, fc.constantFrom("REML", "ML"), (text, method) => {
        const fit = ignoreChalklineError(() => fitFormula(frame, text, { method, modesOf: "all" }));
        if (!fit) return;
        fitted++;
        expect(fit.report.converged).toBe(true);
        JSON.stringify(fit, (_, value) => {
          if (typeof value === "number" && !Number.isFinite(value))
            throw new Error(`A result value is ${value}`);
          return value;
        });
      }),
      { seed: 1, numRuns: 100 },
    );
    expect(fitted).toBeGreaterThan(40);
  });
});
