import { ChalklineError } from "../../errors/index.ts";
import { MemoryLimit } from "../../linalg/memory.ts";
import { MISSING } from "../../panel/column.ts";
import {
  type FixedTerm,
  INTERCEPT,
  type MixedDesign,
  type RandomColumn,
  type RandomTerm,
} from "../common/design.ts";
import type { Formula, RandomPart } from "./formula.ts";
import type { ModelFrame } from "./model-frame.ts";
import { containsTerm, type TermList } from "./terms.ts";

const MAX_RANDOM_COLUMNS = 20;

interface CodedVariable {
  readonly label: string;
  /** For a factor: 1 if its first level is the baseline, and 0 if every level has a column. */
  readonly skipped?: number;
}

/**
 * R's rule: a factor has a baseline if the term without it is covered by an earlier one. With no intercept, the
 * model's first factor has none. Nor has a factor of one level, whose column is then dropped and named.
 */
function codeVariables({ intercept, terms }: TermList, frame: ModelFrame): CodedVariable[][] {
  let hasConstant = intercept;
  return terms.map((term, t) =>
    term.map((label) => {
      if (!frame.isFactor(label)) return { label };
      const rest = term.filter((other) => other !== label);
      const covered =
        hasConstant &&
        (rest.length === 0 || terms.slice(0, t).some((earlier) => containsTerm(earlier, rest)));
      hasConstant = true;
      return { label, skipped: Number(covered && frame.getFactor(label).labels.length > 1) };
    }),
  );
}

function countTermColumns(variables: readonly CodedVariable[], frame: ModelFrame): number {
  return variables.reduce(
    (width, { label, skipped }) =>
      width * (skipped === undefined ? 1 : frame.getFactor(label).labels.length - skipped),
    1,
  );
}

/** The product of the variables, with the first one's levels varying fastest. */
function buildTerm(variables: readonly CodedVariable[], frame: ModelFrame): FixedTerm {
  let names: string[][] = [[]];
  let values: Float64Array | undefined;
  const codes = new Int32Array(frame.length);
  for (const { label, skipped } of variables) {
    if (skipped === undefined) {
      const own = frame.getNumbers(label);
      values = values?.map((value, row) => value * own[row]) ?? own;
      names = names.map((parts) => [...parts, label]);
      continue;
    }
    const factor = frame.getFactor(label);
    for (let row = 0, step = names.length; row < codes.length; row++) {
      const level = factor.codes[row] - skipped;
      codes[row] = level < 0 || codes[row] === MISSING ? MISSING : codes[row] + level * step;
    }
    names = factor.labels.slice(skipped).flatMap((level) => names.map((parts) => [...parts, label + level]));
  }
  const joined = names.map((parts) => parts.join(":"));
  if (values && variables.every(({ skipped }) => skipped === undefined))
    return { kind: "numeric", name: joined[0], values };
  return { kind: "factor", names: joined, codes, values };
}

function buildTerms(list: TermList, frame: ModelFrame, checkWidth: (width: number) => void): FixedTerm[] {
  const coded = codeVariables(list, frame);
  checkWidth(
    coded.reduce((width, variables) => width + countTermColumns(variables, frame), Number(list.intercept)),
  );
  const terms = coded.map((variables) => buildTerm(variables, frame));
  return list.intercept ? [{ kind: "intercept" }, ...terms] : terms;
}

function toRandomColumns(term: FixedTerm): RandomColumn[] {
  if (term.kind === "intercept") return [{ name: INTERCEPT }];
  if (term.kind !== "factor") return [term];
  const { names, codes, values } = term;
  const columns = names.map((name) => ({ name, values: new Float64Array(codes.length) }));
  for (let row = 0; row < codes.length; row++)
    if (codes[row] !== MISSING) columns[codes[row]].values[row] = values ? values[row] : 1;
  return columns;
}

/** A column for each coefficient. The intercept's has no `values`. */
export function buildDenseColumns(
  list: TermList,
  frame: ModelFrame,
  checkWidth: (width: number) => void,
): RandomColumn[] {
  return buildTerms(list, frame, checkWidth).flatMap(toRandomColumns);
}

/** The response less any offsets. */
export function buildResponse({ response, offsets }: Formula, frame: ModelFrame): Float64Array {
  return offsets
    .map((label) => frame.getNumbers(label))
    .reduce((values, offset) => values.map((value, row) => value - offset[row]), frame.getNumbers(response));
}

export function buildDesign(formula: Formula, frame: ModelFrame, maxBytes?: number): MixedDesign {
  const buildRandom = (part: RandomPart): RandomTerm => {
    const group = part.group.join(":");
    const columns = buildDenseColumns(part, frame, (width) => {
      if (width <= MAX_RANDOM_COLUMNS) return;
      throw new ChalklineError(
        "LIMIT_EXCEEDED",
        `A random term for ${group} has ${width} columns, and the limit is ${MAX_RANDOM_COLUMNS}.`,
      );
    });
    return { group, grouping: frame.getGrouping(part.group), columns };
  };
  const fixed = buildTerms(formula.fixed, frame, (width) => {
    const limit = new MemoryLimit(`${frame.length} rows and ${width} fixed columns`, maxBytes);
    limit.checkDoubleCount(width ** 2 + 2 * frame.length * formula.fixed.terms.length);
  });
  return { response: buildResponse(formula, frame), fixed, random: formula.random.map(buildRandom) };
}
