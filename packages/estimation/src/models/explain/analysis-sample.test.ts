import { expect, it } from "vitest";
import type { Factor, Frame, Numeric } from "../../panel/index.ts";
import { fitRegression } from "../../regression/index.ts";
import { computeDenseCodes, gather, gatherCodes } from "../../sample/index.ts";
import { simulateDistrict } from "../../simulate/index.ts";
import { filterBySpan } from "../../testing/expect.ts";
import { MODELS } from "../registry.ts";
import { fitModel } from "../run.ts";
import { buildAnalysisSample } from "./analysis-sample.ts";

const { panel } = simulateDistrict({ schools: 6, districts: 2, years: 4, courses: 2 });
const getValues = ({ columns }: Frame, name: string) => (columns.get(name) as Numeric).values;
const getFactor = ({ columns }: Frame, name: string) => columns.get(name) as Factor;

it.each([
  ["math", 5],
  ["algebra", null],
])("holds what is needed to refit the %s effects", (subject, grade) => {
  const fitted = fitModel("teacher-year", panel, { subject });
  const sample = buildAnalysisSample(fitted);
  const [years, grades] = ["year", "grade"].map((name) => getValues(sample, name));
  const rows = Int32Array.from(years.keys()).filter(
    (i) => years[i] === 2026 && Object.is(grades[i], grade ?? NaN),
  );
  const select = (name: string) => gather(getValues(sample, name), rows);
  const offset = grade === null ? select("expected") : new Float64Array(rows.length);
  const { groupEffects } = fitRegression({
    outcome: select("score").map((score, i) => score - offset[i]),
    terms: [
      ...(grade === null ? [] : ["prior_math", "prior_reading"]).map((name) => ({
        name,
        values: select(name),
        errorVariances: select(`${name}_error_variance`),
      })),
      ...fitted.fit.samples[0].covariates.map((name) => {
        const { codes, labels } = getFactor(sample, name);
        return { name, codes: gatherCodes(codes, rows), levels: labels };
      }),
    ],
    weights: select("share"),
    groups: computeDenseCodes([gatherCodes(getFactor(sample, "unit_id").codes, rows)]).codes,
  });
  const estimates = filterBySpan(fitted.run, "year").filter(
    (row) => row.year === 2026 && row.grade === grade,
  );
  expect(estimates).toHaveLength(groupEffects.length);
  estimates.forEach(({ raw }, i) =>
    expect(raw! - estimates[0].raw!).toBeCloseTo(groupEffects[i] - groupEffects[0], 10),
  );
});

it("stacks a composite's subjects, with empty cells for the terms that one lacks", () => {
  const fitted = fitModel("school-composite", panel);
  const sample = buildAnalysisSample(fitted);
  const { codes, labels } = getFactor(sample, "subject");
  const isCourse = Array.from(codes, (code) => ["algebra", "science"].includes(labels[code]));
  expect(sample.length).toBe(fitted.run.rows.used);
  expect(Array.from(getValues(sample, "prior_math"), Number.isNaN)).toEqual(isCourse);
  expect(Array.from(getValues(sample, "expected"), Number.isFinite)).toEqual(isCourse);
});

it.each(MODELS.map(({ name }) => name).filter((name) => /^teacher|cohort/.test(name)))(
  "gives a residual for every row of %s",
  (model) => {
    const residuals = getValues(buildAnalysisSample(fitModel(model, panel)), "residual");
    expect(residuals.length).toBeGreaterThan(0);
    expect(residuals.every(Number.isFinite)).toBe(true);
  },
);
