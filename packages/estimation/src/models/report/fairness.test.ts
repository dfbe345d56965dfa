import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { expect, it } from "vitest";
import { MODELS } from "../registry.ts";
import { GROWTH_LEVELS } from "../../results/result.ts";
import { fitModel, runModel } from "../run.ts";
import { explainEstimate } from "../explain/explain.ts";
import { buildPanel } from "../../testing/panels.ts";
import { simulateScores } from "../../testing/simulate-scores.ts";

const { rows } = simulateScores({ schools: 15, teacher: 0.06, school: 0.04, coTeaching: 0.2 });
const sum = (values) => values.reduce((a, b) => a + b, 0);
const mean = (values) => sum(values) / values.length;
const withFrl = (getFrl) => rows.map((row) => ({ ...row, traits: { ...row.traits, frl: getFrl(row) } }));

/** Each unit's most complete rating, with its students' means taken from the explanation and the rows. */
function buildNaiveUnits(model, input) {
  const fitted = fitModel(model, buildPanel(input));
  const rated = fitted.run.result.estimates.filter(({ estimate }) => estimate !== null);
  const getOrder = ({ span, lastYear, students }) =>
    ["year", "to-date", "all"].indexOf(span) * 1e9 + lastYear * 1e4 + students;
  const units = [...Map.groupBy(rated, ({ unitId }) => unitId).values()].map((subset) => {
    const rating = subset.toSorted((a, b) => getOrder(a) - getOrder(b)).at(-1);
    const { counted } = explainEstimate(fitted, rating);
    const getFrl = ({ actual }) => input[actual.source.line - 2].traits.frl;
    const average = (students, getValue) =>
      sum(students.map((item) => item.share * getValue(item))) / sum(students.map(({ share }) => share));
    return {
      ...rating,
      poverty: average(counted.filter(getFrl), (item) => +(getFrl(item) === "yes")),
      intake: average(counted, ({ priors }) => priors[0].standardised),
    };
  });
  return { units, fairness: fitted.run.result.summary.fairness };
}

function splitIntoFifths(units, dimension) {
  const getFifth = (unit) => {
    const signs = units.map((other) => Math.sign(Math.round(1e9 * (unit[dimension] - other[dimension]))));
    return Math.floor((5 * sum(signs.map((sign) => sign + 1))) / (2 * units.length));
  };
  return [0, 1, 2, 3, 4].map((fifth) => units.filter((unit) => getFifth(unit) === fifth));
}

it.each(MODELS.map(({ name }) => name))("matches a naive computation for %s", (model) => {
  const input = withFrl((row) => (row.student.endsWith("7") ? "" : row.traits.frl));
  const { units, fairness } = buildNaiveUnits(model, input);
  expect(fairness.units).toBe(units.length);
  for (const dimension of ["poverty", "intake"]) {
    const fifths = splitIntoFifths(units, dimension);
    const means = fifths.map((members) => mean(members.map(({ estimate }) => estimate)));
    expect(fairness[dimension]).toMatchObject({
      fifths: fifths.map((members, index) => ({
        fifth: index + 1,
        units: members.length,
        studentMean: expect.closeTo(mean(members.map((unit) => unit[dimension])), 8),
        meanEstimate: { value: expect.closeTo(means[index], 12) },
        levels: GROWTH_LEVELS.map((level) => ({
          level,
          share: mean(members.map((unit) => +(unit.level === level))),
        })),
      })),
      gap: { value: expect.closeTo(means[4] - means[0], 12) },
    });
  }
});

it("gives the two-sample t interval for the gap between equal fifths of schools", () => {
  const { units, fairness } = buildNaiveUnits("school-year", rows);
  const [low, , , , high] = splitIntoFifths(units, "intake").map((fifth) =>
    fifth.map((unit) => unit.estimate),
  );
  const squares = sum([low, high].flatMap((values) => values.map((value) => (value - mean(values)) ** 2)));
  expect([low.length, high.length]).toEqual([3, 3]);
  expect(fairness.intake.gap.upper - fairness.intake.gap.value).toBeCloseTo(
    2.776445 * Math.sqrt((squares / 4) * (2 / 3)),
    6,
  );
});

it("clusters teachers by school", () => {
  const { units, fairness } = buildNaiveUnits("teacher-year", rows);
  const [members] = splitIntoFifths(units, "intake");
  const { value, upper } = fairness.intake.fifths[0].meanEstimate;
  const pairs = members.flatMap((a) =>
    members.filter((b) => a.schools[0] === b.schools[0]).map((b) => [a, b]),
  );
  const clusterCount = new Set(members.map(({ schools }) => schools[0])).size;
  const products = sum(pairs.map(([a, b]) => (a.estimate - value) * (b.estimate - value)));
  const se = Math.sqrt((products * clusterCount) / (clusterCount - 1)) / members.length;
  expect(clusterCount).toBeLessThan(members.length);
  expect(upper - value).toBeCloseTo(tQuantile(0.975, clusterCount - 1) * se, 10);
});

it("does not depend on row order or on ids", () => {
  const reverseId = (id) => [...id].reverse().join("");
  const renamed = rows.toReversed().map((row) => ({
    ...row,
    student: reverseId(row.student),
    links: row.links.map((link) => ({ ...link, teacher: reverseId(link.teacher) })),
  }));
  const [original, reversed, pseudonymised] = [rows, rows.toReversed(), renamed].map(
    (input) => runModel("teacher-year", buildPanel(input)).result.summary.fairness,
  );
  expect(reversed).toEqual(original);
  expect(pseudonymised).toEqual(
    JSON.parse(JSON.stringify(original), (_, value) =>
      typeof value === "number" ? expect.closeTo(value, 10) : value,
    ),
  );
});

it("keeps tied units in one fifth", () => {
  const input = withFrl(({ school }) => (Number(school.slice(1)) % 3 === 0 ? "no" : "yes"));
  const { poverty } = runModel("school-year", buildPanel(input)).result.summary.fairness;
  expect(poverty.fifths).toMatchObject([
    { fifth: 1, units: 5, studentMean: 0 },
    { fifth: 4, units: 10, studentMean: 1 },
  ]);
});

it("makes no comparison without frl, without variation in it, or with under 10 units", () => {
  const check = (input) => runModel("school-year", buildPanel(input)).result.summary.fairness;
  const intakeOnly = { units: 15, poverty: null, intake: { fifths: { length: 5 } } };
  expect(check(rows.map((row) => ({ ...row, traits: {} })))).toMatchObject(intakeOnly);
  expect(check(withFrl(() => "yes"))).toMatchObject(intakeOnly);
  expect(check(simulateScores({ schools: 9, school: 0.1 }).rows)).toEqual({
    units: 9,
    poverty: null,
    intake: null,
  });
});
