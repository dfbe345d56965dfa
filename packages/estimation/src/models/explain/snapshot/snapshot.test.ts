import { deserialize, serialize } from "node:v8";
import { zstdCompressSync } from "node:zlib";
import { expect, it } from "vitest";
import { MISSING } from "../../../panel/index.ts";
import { Scale } from "../../../sample/index.ts";
import { simulateDistrict } from "../../../simulate/index.ts";
import { MODELS } from "../../registry.ts";
import { fitModel } from "../../run.ts";
import { explainEstimate } from "../explain.ts";
import { listUnratedUnits } from "../unrated.ts";
import { createSnapshot } from "./create.ts";
import { restoreSnapshot } from "./restore.ts";
import { decodePriorRows, encodePriorRows } from "./row-codes.ts";

const { panel } = simulateDistrict({ schools: 8, years: 5, districts: 4, coTeaching: 0.15 });
const scale = new Scale(panel.scores, panel.ids.subjects.length);

/** Separates the numbers in `value` from the rest of it. */
function splitNumbers(value: object) {
  const numbers: number[] = [];
  const json = JSON.stringify(value, (_, item) => {
    if (typeof item === "number") {
      numbers.push(item);
      return 0;
    }
    return item?.constructor === Object
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => a.localeCompare(b)))
      : item;
  });
  return { json, numbers };
}

it.each<[string, object]>([
  ...MODELS.map(({ name }): [string, object] => [name, {}]),
  ["teacher-hlm", { fixedEffects: "school" }],
  ["teacher-hlm", { fixedEffects: "teacher" }],
  ["teacher-year", { secondLags: true, soleTeachers: true, windowYears: 2, minStudents: 20 }],
  ["teacher-year", { priorScores: "all" }],
  ["teacher-composite", { windowYears: 2 }],
])("restores the explanations of %s with %j", (model, settings) => {
  const fitted = fitModel(model, panel, settings);
  const restored = restoreSnapshot(deserialize(serialize(createSnapshot(fitted))), panel, scale);
  const bySpan = Map.groupBy([...fitted.run.result.estimates], ({ span }) => span);
  const keys = [...bySpan.values(), listUnratedUnits(fitted)].flatMap((rows) =>
    rows.filter((_, i) => i % Math.ceil(rows.length / 4) === 0 || i === rows.length - 1),
  );
  expect(keys.length).toBeGreaterThan(3);
  for (const key of keys) {
    const { estimate, ...explanation } = explainEstimate(fitted, key);
    const [actual, expected] = [restored.explain(estimate), explanation].map(splitNumbers);
    expect(actual.json === expected.json).toBe(true);
    // The bound is that of a predicted score in scale-score points.
    expect(actual.numbers.filter((value, i) => !(Math.abs(value - expected.numbers[i]) < 1e-9))).toEqual([]);
  }
});

it.each(["teacher-year", "school-year", "school-cohort"])(
  "stores the predictions of %s in under a byte each",
  (model) => {
    for (const { predictions } of createSnapshot(fitModel(model, panel)).blocks)
      expect(zstdCompressSync(predictions.remainders).length).toBeLessThan(predictions.remainders.length);
  },
);

it("encodes a prior score that is more than 255 rows back", () => {
  const priorRows = new Int32Array(400).fill(MISSING).fill(0, 250, 300);
  expect(decodePriorRows(encodePriorRows(priorRows))).toEqual(priorRows);
});
