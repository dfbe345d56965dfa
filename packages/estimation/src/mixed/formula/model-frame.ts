import { ChalklineError } from "../../errors/index.ts";
import { MemoryLimit } from "../../linalg/memory.ts";
import { type Column, type Factor, type Frame, MISSING } from "../../panel/column.ts";
import type { ReasonCount } from "../../results/trace.ts";
import { gather, gatherCodes, listUnmarkedIndexes } from "../../arrays/gather.ts";
import { crossGroupings, type Partition, dropUnusedLevels } from "../common/grouping.ts";
import { sumBy } from "../../statistics/index.ts";
import { formatExpression, listVariableLabels } from "./expression.ts";
import { toFactor } from "./to-factor.ts";
import type { Formula } from "./formula.ts";
import { sortRowsCanonically } from "./row-order.ts";
import type { Term } from "./terms.ts";
import { toNumbers, evaluateTermVariable } from "./variables.ts";

/** A variable's levels, of which every one has rows. */
export interface Levels extends Partition {
  readonly labels: readonly string[];
}

/** Marks the rows where a column is missing, and counts those that were not marked before. */
function markMissing(column: Column, incomplete: Uint8Array): number {
  const [cells, missing] = column.kind === "factor" ? [column.codes, MISSING] : [column.values, NaN];
  if (!cells.includes(missing)) return 0;
  let marked = 0;
  for (let row = 0; row < incomplete.length; row++) {
    if (incomplete[row] || !Object.is(cells[row], missing)) continue;
    incomplete[row] = 1;
    marked++;
  }
  return marked;
}

function findCompleteRows(
  variables: ReadonlyMap<string, Column>,
  length: number,
): [Int32Array, ReasonCount[]] {
  const incomplete = new Uint8Array(length);
  const dropped = [...variables]
    .map(([label, column]) => ({ reason: `no ${label}`, rows: markMissing(column, incomplete) }))
    .filter(({ rows }) => rows > 0);
  const rows = listUnmarkedIndexes(incomplete);
  if (rows.length > 0) return [rows, dropped];
  const causes = dropped.map(({ reason, rows }) => ` ${rows} have ${reason}.`).join("");
  throw new ChalklineError(
    "INSUFFICIENT_DATA",
    `No row has a value for every variable of the formula.${causes}`,
  );
}

function assertFinite(values: Float64Array, rows: Int32Array, label: string): void {
  for (let i = 0; i < rows.length; i++) {
    if (Number.isFinite(values[rows[i]])) continue;
    throw new ChalklineError(
      "INVALID_INPUT",
      `${label} is infinite or undefined in row ${rows[i] + 1} of the data.`,
    );
  }
}

export interface FrameOptions {
  /** The names of the columns of weights and of clusters. */
  readonly weights?: string;
  readonly cluster?: string;
  readonly maxBytes?: number;
}

/** The variables of one or more formulas, over the rows where none of them is missing, in a canonical order. */
export class ModelFrame {
  /** Each dropped row counts under the first variable that it lacks. */
  readonly dropped: ReasonCount[];
  private rows: Int32Array;
  private readonly variables: ReadonlyMap<string, Column>;
  private readonly weightsLabel?: string;
  private readonly clusterLabel?: string;
  private readonly unfilteredFactors = new Map<string, Factor>();
  private readonly numbers = new Map<string, Float64Array>();
  private readonly factors = new Map<string, Levels>();

  constructor(frame: Frame, formulas: readonly Formula[], { weights, cluster, maxBytes }: FrameOptions = {}) {
    const expressions = new Map(formulas.flatMap(({ variables }) => [...variables]));
    [this.weightsLabel, this.clusterLabel] = [weights, cluster].map((name) => {
      if (name === undefined) return undefined;
      const expression = { kind: "name", name } as const;
      expressions.set(formatExpression(expression), expression);
      return formatExpression(expression);
    });
    const limit = new MemoryLimit(`${frame.length} rows of ${expressions.size} variables`, maxBytes);
    limit.checkDoubleCount(
      2 * frame.length * sumBy([...expressions], (entry) => listVariableLabels(...entry).length),
    );
    this.variables = new Map(
      [...expressions].flatMap(([label, expression]) => evaluateTermVariable(label, expression, frame)),
    );
    const [complete, dropped] = findCompleteRows(this.variables, frame.length);
    for (const [label, column] of this.variables)
      if (column.kind === "numeric") assertFinite(column.values, complete, label);

    const finest = [...formulas[0].random.map(({ group }) => group), ...formulas[0].absorbed]
      .flatMap((group) => group.map((label) => this.getUnfilteredFactor(label)))
      .reduce<Factor | null>(
        (one, other) => (one && one.labels.length >= other.labels.length ? one : other),
        null,
      );
    const oneGroup = (): Factor => ({ kind: "factor", codes: new Int32Array(frame.length), labels: [""] });
    this.rows = sortRowsCanonically(complete, [...this.variables.values()], finest ?? oneGroup());
    this.dropped = dropped;
    const rowWeights = this.getWeights();
    if (rowWeights?.some((weight) => weight < 0))
      throw new ChalklineError("INVALID_INPUT", `The weights in ${weights} must not be negative.`);
    if (rowWeights)
      this.dropRows(
        Uint8Array.from(rowWeights, (weight) => Number(weight === 0)),
        "a weight of 0",
      );
  }

  get length(): number {
    return this.rows.length;
  }

  /** @param isDropped By row of this frame. */
  dropRows(isDropped: Uint8Array, reason: string): void {
    if (!isDropped.includes(1)) return;
    const rows = gatherCodes(this.rows, listUnmarkedIndexes(isDropped));
    if (rows.length === 0) throw new ChalklineError("INSUFFICIENT_DATA", `Every row was dropped: ${reason}.`);
    this.dropped.push({ reason, rows: this.rows.length - rows.length });
    this.rows = rows;
    this.numbers.clear();
    this.factors.clear();
  }

  isFactor(label: string): boolean {
    return this.getVariable(label).kind === "factor";
  }

  getNumbers(label: string): Float64Array {
    return this.numbers.getOrInsertComputed(label, () =>
      gather(toNumbers(this.getVariable(label), label), this.rows),
    );
  }

  getFactor(label: string): Levels {
    return this.factors.getOrInsertComputed(label, () => {
      const { codes, labels } = this.getUnfilteredFactor(label);
      const used = dropUnusedLevels({ codes: gatherCodes(codes, this.rows), levels: labels.length });
      if (used.levels === labels.length) return { ...used, labels };
      const usedCodes = gatherCodes(codes, gatherCodes(this.rows, used.firstRows));
      const usedLabels = new Array<string>(used.levels);
      for (let level = 0; level < used.levels; level++) usedLabels[level] = labels[usedCodes[level]];
      return { ...used, labels: usedLabels };
    });
  }

  /** The combinations of a term's variables that occur. */
  getGrouping(group: Term): Partition {
    return group.map((label): Partition => this.getFactor(label)).reduce(crossGroupings);
  }

  getWeights(): Float64Array | undefined {
    return this.weightsLabel === undefined ? undefined : this.getNumbers(this.weightsLabel);
  }

  getClusters(): Partition | undefined {
    return this.clusterLabel === undefined ? undefined : this.getFactor(this.clusterLabel);
  }

  private getVariable(label: string): Column {
    return this.variables.get(label) as Column;
  }

  private getUnfilteredFactor(label: string): Factor {
    return this.unfilteredFactors.getOrInsertComputed(label, () => toFactor(this.getVariable(label)));
  }
}
