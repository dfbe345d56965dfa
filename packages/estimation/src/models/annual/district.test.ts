import { expect, test } from "vitest";
import { simulateDistrict } from "../../simulate/index.ts";
import { runStudy } from "../../studies/index.ts";
import { countExclusions } from "../../testing/expect.ts";
import { buildPanel } from "../../testing/panels.ts";
import { simulateScores } from "../../testing/simulate-scores.ts";
import { runModel } from "../run.ts";

const { rows } = simulateScores({ schools: 12, years: 4, school: 0.04 });
const getDistrictId = (row) => `D${row.school.at(-1) % 4}`;
const buildDistrictPanel = (getId) =>
  buildPanel(rows.map((row) => ({ ...row, traits: { ...row.traits, district_id: getId(row) } })));
const listValues = ({ result }) =>
  result.estimates.map(({ unitId, span, year, grade, estimate, se }) => [
    unitId,
    span,
    year,
    grade,
    estimate,
    se,
  ]);

test.each(["year", "composite"])(
  "district-%s is the school model with each district as one school",
  (name) => {
    const merged = buildPanel(rows.map((row) => ({ ...row, school: getDistrictId(row) })));
    const expected = listValues(runModel(`school-${name}`, merged));
    expect(new Set(expected.map(([unitId]) => unitId)).size).toBe(4);
    expect(listValues(runModel(`district-${name}`, buildDistrictPanel(getDistrictId)))).toEqual(expected);
  },
);

test("a score without a district is excluded with its reason", () => {
  const run = runModel(
    "district-year",
    buildDistrictPanel((row) => (row.student.endsWith("7") ? "" : getDistrictId(row))),
  );
  const complete = runModel("district-year", buildDistrictPanel(getDistrictId));
  expect(run.rows.used).toBeLessThan(complete.rows.used);
  expect(countExclusions(run)["no district"]).toBe(complete.rows.used - run.rows.used);
});

test("scores without districts are rejected with the column's name", () => {
  expect(() => runModel("district-year", simulateDistrict({ schools: 2, years: 2 }).panel)).toThrow(
    /district_id/,
  );
});

test("the stability study finds the lasting differences between districts", () => {
  const { panel } = simulateDistrict({
    schools: 40,
    districts: 20,
    years: 5,
    classSize: 10,
    districtVariance: 0.03,
  });
  const { result } = runStudy("stability", { panel, runs: [] }, { unit: "district" });
  expect(result.unitKind).toBe("district");
  expect(result.correlations.find(({ window, lag }) => window === 1 && lag === 1).r).toBeGreaterThan(0.5);
});
