import { ChalklineError } from "../../errors/index.ts";
import { getRandomColumns, countCovariances, type MixedDesign, type RandomTerm } from "./design.ts";
import { isNestedIn, type Partition } from "./grouping.ts";

/** An iteration's time is cubic in the number of covariance parameters. */
const MAX_COVARIANCES = 250;

export function createNotIdentifiedError(message: string): ChalklineError {
  return new ChalklineError("NOT_IDENTIFIED", message);
}

/** A column's sum of squares is finite only if all its values are, and none is too large to square. */
export function requireFinite(sumOfSquares: number, name: string): number {
  if (Number.isFinite(sumOfSquares)) return sumOfSquares;
  throw new ChalklineError(
    "INVALID_INPUT",
    `A value of ${name} is missing, infinite or too large to square.`,
  );
}

function requireCodes(codes: Int32Array, minCode: number, levels: number, name: string): void {
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] >= minCode && codes[row] < levels) continue;
    throw new ChalklineError(
      "INVALID_INPUT",
      `Row ${row + 1} of ${name} has code ${codes[row]}, outside the range ${minCode} to ${levels - 1}.`,
    );
  }
}

/** Throws unless the design has rows, a random term, columns of equal length and codes in range. */
export function checkShape({ response, fixed, absorbed, random }: MixedDesign): void {
  if (response.length === 0) throw new ChalklineError("INSUFFICIENT_DATA", "There are no rows to fit.");
  if (random.length === 0)
    throw new ChalklineError("INVALID_INPUT", "A mixed model needs a random term, such as (1 | school).");
  if (countCovariances(random) > MAX_COVARIANCES) {
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `The random terms have ${countCovariances(random)} variances and covariances, and the limit is ${MAX_COVARIANCES}.`,
    );
  }
  const checked = new Set<ArrayLike<number>>();
  const checkColumn = (name: string, column?: Float64Array | Int32Array, levels = 0, minCode = 0): void => {
    if (!column || checked.has(column)) return;
    checked.add(column);
    if (column.length !== response.length) {
      throw new ChalklineError(
        "INVALID_INPUT",
        `${name} has ${column.length} rows, and the response ${response.length}.`,
      );
    }
    if (column instanceof Int32Array) requireCodes(column, minCode, levels, name);
  };
  for (const { group, grouping, columns = [] } of random) {
    checkColumn(group, grouping.codes, grouping.levels);
    for (const { name, values } of columns) checkColumn(name, values);
  }
  checkColumn("the absorbed factor", absorbed?.codes, absorbed?.levels);
  for (const term of fixed) {
    if (term.kind === "numeric") checkColumn(term.name, term.values);
    if (term.kind === "perLevel") checkColumn(term.name, term.grouping.codes, term.grouping.levels);
    if (term.kind !== "factor") continue;
    checkColumn(term.names[0], term.codes, term.names.length, -1);
    checkColumn(term.names[0], term.values);
  }
}

/** Throws `NOT_IDENTIFIED` if the grouping alone makes a variance unidentifiable. */
export function checkGroupings(
  terms: readonly RandomTerm[],
  partitions: readonly Partition[],
  rows: number,
): void {
  terms.forEach((term, t) => {
    const { group } = term;
    const { levels, codes } = partitions[t];
    const names = getRandomColumns(term).map(({ name }) => name);
    if (levels < 2)
      throw createNotIdentifiedError(`${group} has only one level, so it has no variance to estimate.`);
    if (levels === rows) {
      throw createNotIdentifiedError(
        `${group} has one row for each level, so its variance cannot be told from the residual's.`,
      );
    }
    if (levels * names.length >= rows) {
      throw createNotIdentifiedError(
        `${group} has ${levels * names.length} random effects for ${rows} rows, so their variances cannot be told ` +
          "from the residual's. Give it fewer slopes.",
      );
    }
    const duplicate = terms.slice(0, t).find((other, s) => {
      const overlaps = getRandomColumns(other).some(({ name }) => names.includes(name));
      return overlaps && partitions[s].levels === levels && isNestedIn(partitions[s], codes);
    });
    if (duplicate) {
      throw createNotIdentifiedError(
        `The random terms for ${duplicate.group} and ${group} divide the rows in the same way, so their variances ` +
          "cannot be told apart. Keep one of them.",
      );
    }
  });
}
