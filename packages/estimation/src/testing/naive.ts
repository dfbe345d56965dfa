// The models' definitions, written on row objects and dense matrices as test oracles, unoptimised.
import { inverse, Matrix, QrDecomposition } from "ml-matrix";
import type { Row } from "./panels.ts";

export const sumValues = (values: readonly number[]) => values.reduce((a, b) => a + b, 0);
export const averageValues = (values: readonly number[]) => sumValues(values) / values.length;
export const computeSampleVariance = (values: readonly number[], mean = averageValues(values)) =>
  sumValues(values.map((value) => (value - mean) ** 2)) / (values.length - 1);

export function groupItems<Item>(items: readonly Item[], getKey: (item: Item) => unknown) {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = String(getKey(item));
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)!
      .push(item);
  }
  return [...groups.values()];
}

export function standardiseRows(rows: readonly Row[]) {
  const scored = rows.filter(({ score }) => !Number.isNaN(score));
  return groupItems(scored, ({ year, grade, subject }) => [year, grade, subject]).flatMap((test) => {
    const scores = test.map(({ score }) => score);
    const [mean, sd] = [averageValues(scores), Math.sqrt(computeSampleVariance(scores))];
    return test.map((row) => ({
      ...row,
      sd,
      z: (row.score - mean) / sd,
      error: ((row.csem ?? 0) / sd) ** 2,
    }));
  });
}

/** Scores with both prior scores, the outcome subject's first. */
export function selectGrowthRows(rows: readonly Row[], subject = "math") {
  const scored = standardiseRows(rows);
  const byKey = new Map(scored.map((row) => [`${row.student} ${row.year} ${row.grade} ${row.subject}`, row]));
  return scored.flatMap((row) => {
    const priors = [subject, subject === "math" ? "reading" : "math"].flatMap(
      (name) => byKey.get(`${row.student} ${row.year - 1} ${row.grade - 1} ${name}`) ?? [],
    );
    return row.subject === subject && priors.length === 2 ? [{ ...row, priors }] : [];
  });
}

export type GrowthRow = ReturnType<typeof selectGrowthRows>[number];

/** For each row, an indicator of every value but the first. */
export function buildIndicators<Item>(rows: readonly Item[], getValue: (row: Item) => unknown) {
  const values = rows.map((row) => String(getValue(row)));
  const levels = [...new Set(values)].sort().slice(1);
  return values.map((value) => levels.map((level) => +(value === level)));
}

export function concatColumns(...blocks: number[][][]) {
  return blocks[0].map((_, row) => blocks.flatMap((block) => block[row]));
}

export function buildControlColumns(rows: readonly GrowthRow[]) {
  const covariates = Object.keys(rows[0].traits!).map((name) =>
    buildIndicators(rows, (row) => row.traits![name]),
  );
  return concatColumns(
    rows.map(({ priors }) => priors.map(({ z }) => z)),
    ...covariates,
  );
}

export function solveLeastSquares(x: number[][], y: number[]) {
  return new QrDecomposition(new Matrix(x)).solve(Matrix.columnVector(y)).to1DArray();
}

export const computeDotProduct = (a: readonly number[], b: readonly number[]) =>
  sumValues(a.map((value, i) => value * b[i]));

/** The unshrunk effects of one grade and year. A row stands for one link. */
function computeCellEffects(rows: readonly (GrowthRow & { unit: string; share: number })[]) {
  const design = buildControlColumns(rows);
  const all = rows.map((row, i) => ({ ...row, x: design[i] }));
  const computeMeans = (subset: typeof all) => {
    const weight = sumValues(subset.map(({ share }) => share));
    const mean = (getValue: (row: (typeof all)[number]) => number) =>
      sumValues(subset.map((row) => row.share * getValue(row))) / weight;
    return { weight, z: mean(({ z }) => z), x: design[0].map((_, j) => mean(({ x }) => x[j])) };
  };
  const units = groupItems(all, ({ unit }) => unit).map((unitRows) => {
    const means = computeMeans(unitRows);
    const within = unitRows.map(({ student, share, x, z, priors }) => ({
      student,
      share,
      x: x.map((value, j) => value - means.x[j]),
      z: z - means.z,
      excess: x.map((_, j) => share * (priors[j]?.error ?? 0) * (1 - share / means.weight)),
    }));
    return { unit: unitRows[0].unit, means, within };
  });
  const within = units.flatMap((unit) => unit.within);
  const weighted = new Matrix(within.map(({ x, share }) => x.map((value) => value * share))).transpose();
  const excess = Matrix.diag(new Matrix(within.map((row) => row.excess)).sum("column"));
  const bread = inverse(weighted.mmul(new Matrix(within.map(({ x }) => x))).sub(excess));
  const slopes = bread
    .mmul(weighted)
    .mmul(Matrix.columnVector(within.map(({ z }) => z)))
    .to1DArray();
  const residual = ({ x, z }: (typeof within)[number]) => z - computeDotProduct(x, slopes);
  const equations = new Matrix(
    within.map((row) =>
      row.x.map((value, j) => row.share * residual(row) * value + row.excess[j] * slopes[j]),
    ),
  );
  const covariance = bread.mmul(equations.transpose().mmul(equations)).mmul(bread);
  const overall = computeMeans(all);
  return units.map(({ unit, means, within: unitRows }) => {
    const gap = means.x.map((value, j) => value - overall.x[j]);
    const scale = Math.sqrt(unitRows.length / (unitRows.length - 1)) / means.weight;
    const errors = unitRows.map((row) => ({
      student: row.student,
      error: scale * row.share * residual(row),
    }));
    const fromSlopes = computeDotProduct(gap, covariance.mmul(Matrix.columnVector(gap)).to1DArray());
    const { year, grade } = rows[0];
    const raw = means.z - overall.z - computeDotProduct(gap, slopes);
    const rawSe = Math.sqrt(sumValues(errors.map(({ error }) => error ** 2)) + fromSlopes);
    return {
      unit,
      year,
      grade,
      students: unitRows.length,
      weight: means.weight,
      raw,
      rawSe,
      errors,
      fromSlopes,
    };
  });
}

export function computeAnnualEffects(rows: readonly Row[], unitKind: "teacher" | "school", subject = "math") {
  const links = selectGrowthRows(rows, subject).flatMap((row) =>
    unitKind === "school"
      ? [{ ...row, unit: row.school, share: 1 }]
      : row.links.map(({ teacher, share }) => ({ ...row, unit: teacher, share })),
  );
  const sized = groupItems(links, ({ unit, year, grade }) => [unit, year, grade]).filter(
    ({ length }) => length >= 10,
  );
  return groupItems(sized.flat(), ({ year, grade }) => [year, grade]).flatMap((cell) =>
    shrinkNaively(computeCellEffects(cell)),
  );
}

export function shrinkNaively<Effect extends { raw: number; rawSe: number }>(effects: readonly Effect[]) {
  const signal =
    computeSampleVariance(effects.map(({ raw }) => raw)) -
    averageValues(effects.map(({ rawSe }) => rawSe ** 2));
  return effects.map((effect) => {
    const reliability = signal / (signal + effect.rawSe ** 2);
    return {
      ...effect,
      reliability,
      estimate: reliability * effect.raw,
      se: Math.sqrt(signal * (1 - reliability)),
    };
  });
}

/** Generalised least squares and conditional modes at given variances, from the rows' whole covariance matrix. */
export function fitDenseMixedModel(
  y: number[],
  x: number[][],
  factors: readonly { levels: readonly unknown[]; variance: number }[],
  residual: number,
) {
  const covariance = new Matrix(
    y.map((_, i) =>
      y.map(
        (_, j) =>
          (i === j ? residual : 0) +
          sumValues(factors.map(({ levels, variance }) => (levels[i] === levels[j] ? variance : 0))),
      ),
    ),
  );
  const precision = inverse(covariance);
  const weighted = new Matrix(x).transpose().mmul(precision);
  const slopeCovariance = inverse(weighted.mmul(new Matrix(x)));
  const slopes = slopeCovariance.mmul(weighted.mmul(Matrix.columnVector(y))).to1DArray();
  const scores = precision
    .mmul(Matrix.columnVector(y.map((value, i) => value - computeDotProduct(x[i], slopes))))
    .to1DArray();
  const projection = precision.clone().sub(weighted.transpose().mmul(slopeCovariance).mmul(weighted));
  const groupIndexes = (levels: readonly unknown[]) => groupItems([...levels.keys()], (i) => levels[i]);
  const sumBlock = (matrix: Matrix, members: number[]) => matrix.selection(members, members).sum();
  const [{ levels, variance }] = factors;
  return {
    slopes,
    slopeSes: slopeCovariance.diag().map(Math.sqrt),
    /** Of the first factor's levels. */
    effects: groupIndexes(levels).map((members) => ({
      unit: String(levels[members[0]]),
      estimate: variance * sumValues(members.map((i) => scores[i])),
      se: Math.sqrt(variance - variance ** 2 * sumBlock(precision, members)),
    })),
    /** For each factor and the residual: 1 where its REML equation holds, and less for a variance held at 0. */
    balance: [...factors.map((factor) => factor.levels), [...y.keys()]].map((subset) => {
      const groups = groupIndexes(subset);
      const observed = sumValues(groups.map((members) => sumValues(members.map((i) => scores[i])) ** 2));
      return observed / sumValues(groups.map((members) => sumBlock(projection, members)));
    }),
  };
}
