import { describe, expect, it } from "vitest";
import { runModel } from "../models/run.ts";
import { countExclusions, filterBySpan } from "../testing/expect.ts";
import { selectGrowthRows } from "../testing/naive.ts";
import { buildPanel, type Row } from "../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../testing/simulate-scores.ts";
import { parseSettings, Trace } from "../registry/index.ts";
import { buildGrowthSample } from "./growth.ts";
import { REASONS } from "./reasons.ts";
import { sampleSettings } from "./settings.ts";

const { rows } = simulateScores({ years: 5, absence: 0.05 });
const buildSample = (inputRows: readonly Row[], settings = {}) =>
  buildGrowthSample(buildPanel(inputRows), parseSettings(sampleSettings, settings), new Trace());

describe("the growth sample", () => {
  it("standardises within tests before any exclusion, and joins both prior scores", () => {
    const { panel, scale, priors, rows: kept } = buildSample(rows);
    const expected = new Map(
      selectGrowthRows(rows).map((row) => [`${row.student} ${row.year}`, [row, ...row.priors]]),
    );
    expect(kept).toHaveLength(expected.size);
    for (const row of kept) {
      const members = expected.get(
        `${panel.ids.students[panel.scores.student[row]]} ${panel.scores.year[row]}`,
      )!;
      [row, ...priors.map((prior) => prior.rows[row])].forEach((index, i) =>
        expect(scale.z[index]).toBeCloseTo(members[i].z, 12),
      );
    }
  });

  it.each([
    ["no score", [[1, 4, "math", NaN]], {}],
    ["no prior score", [[0, 3, "reading", 1]], {}],
    [
      "no prior score",
      [
        [0, 3, "math", NaN],
        [0, 3, "reading", 1],
      ],
      {},
    ],
    ["no prior score in the other subject", [[0, 3, "math", 1]], {}],
    [
      "irregular grade progression",
      [
        [0, 4, "math", 1],
        [0, 4, "reading", 1],
      ],
      {},
    ],
    [
      "no score two years earlier",
      [
        [0, 3, "math", 1],
        [0, 3, "reading", 1],
      ],
      { secondLags: true },
    ],
    [undefined, [[0, 3, "math", 1]], { otherSubjectPrior: false }],
  ] as const)("gives the reason %s", (reason, history, settings) => {
    const scores = history.some(([year]) => year === 1) ? history : [...history, [1, 4, "math", 1] as const];
    const members = scores.map(([year, grade, subject, score]) => ({
      ...rows[0],
      student: "z",
      year: FIRST_YEAR + year,
      grade,
      subject,
      score,
    }));
    const { tracker } = buildSample([...rows, ...members], settings);
    expect(REASONS[tracker.rowStatuses.at(-1)!]).toBe(reason);
  });

  it("leaves out the other subject's term if the data has none", () => {
    const { priors, notes } = buildSample(rows.filter(({ subject }) => subject === "math"));
    expect(priors.map(({ name }) => name)).toEqual(["prior math"]);
    expect(notes.join()).toContain("no other core subject");
  });

  it("takes the covariates that the data holds, as settings add to and remove from them", () => {
    const marked = rows.map((row, i) => ({ ...row, traits: { ...row.traits, days: i % 9 } }));
    expect(buildSample(marked).covariates).toEqual(["ethnicity", "frl", "iep"]);
    expect(buildSample(marked, { addCovariates: ["days"], removeCovariates: ["frl"] }).covariates).toEqual([
      "ethnicity",
      "iep",
      "days",
    ]);
    expect(() => buildSample(marked, { addCovariates: ["dyas"] })).toThrow(/no column "dyas".*days/);
    expect(() => buildSample(marked, { removeCovariates: ["flr"] })).toThrow('"flr" cannot be removed');
  });

  it("filters on enrolment only when told to, and after standardising", () => {
    const marked = rows.map((row, i) => ({
      ...row,
      traits: { status: `Enrolled School: ${i % 3 ? "Yes" : "No"}` },
    }));
    const [all, enrolled] = [buildSample(marked), buildSample(marked, { enrolmentColumns: ["status"] })];
    expect(enrolled.scale.z).toEqual(all.scale.z);
    expect(enrolled.rows).toEqual(all.rows.filter((row) => (all.panel.scores.line[row] - 2) % 3 !== 0));
  });

  it("records steps whose counts follow on from each other", () => {
    const { lineage, rows: accounting } = runModel("teacher-year", buildPanel(rows));
    lineage.slice(1).forEach((step, i) => expect(step.rowsIn, step.name).toBe(lineage[i].rowsOut));
    for (const step of lineage.filter((item) => item.excluded.length > 0))
      expect(step.excluded.reduce((left, item) => left - item.rows, step.rowsIn)).toBe(step.rowsOut);
    expect(lineage.find(({ name }) => name === "shrink")!.rowsIn).toBe(accounting.used);
  });
});

describe("a year without testing", () => {
  // No three successive years are left from which to estimate test error.
  const ASSUMED_RELIABILITY = "assumed test reliability";
  const skipped = FIRST_YEAR + 2;
  const panel = buildPanel(rows.filter(({ year }) => year !== skipped));
  const summariseFollowingYear = (settings: object) => {
    const run = runModel("teacher-year", panel, settings);
    const following = filterBySpan(run, "year").filter(({ year }) => year === skipped + 1);
    return { run, grades: [...new Set(following.map(({ grade }) => grade))], ...run.result.summary };
  };

  it("leaves the next year without estimates, and says why", () => {
    const { run, grades, notes, labels } = summariseFollowingYear({});
    expect([grades, labels]).toEqual([[], [ASSUMED_RELIABILITY]]);
    expect(notes.join()).toContain(`Testing was skipped in ${skipped}`);
    const following = rows.filter(
      ({ year, subject, score }) => year === skipped + 1 && subject === "math" && score,
    );
    expect(countExclusions(run)["no testing the year before"]).toBe(following.length);
  });

  it("is bridged on request, from two grades below, under a label", () => {
    expect(summariseFollowingYear({ twoYearGrowth: true })).toMatchObject({
      grades: [5],
      labels: [`two-year growth in ${skipped + 1}`, ASSUMED_RELIABILITY],
    });
  });

  it("is named when nothing else is left", () => {
    const twoYears = buildPanel(rows.filter(({ year }) => Math.abs(year - skipped) === 1));
    expect(() => runModel("teacher-hlm", twoYears)).toThrow(`Testing was skipped in ${skipped}`);
  });
});
