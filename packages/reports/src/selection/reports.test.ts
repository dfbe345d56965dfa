import { MODELS } from "@chalkline/estimation/internal";
import { expect, test } from "vitest";
import { chooseReport, hasSection, isForecast, selectPreferredBySubject } from "./reports.ts";

const buildReport = (name, subject = "math", finishedAt = "2025-01-01") => ({
  id: `${name} ${subject} ${finishedAt}`,
  name,
  subject,
  finishedAt,
});
const reports = MODELS.map(({ name }) => buildReport(name));

test("the newest annual school run leads in each subject, unless another is requested", () => {
  const newest = buildReport("school-year", "math", "2025-06-01");
  const reading = buildReport("teacher-hlm", "reading");
  const all = [buildReport("teacher-drift", "reading"), reading, ...reports, newest];
  expect(selectPreferredBySubject(all)).toEqual([newest, reading]);
  expect(chooseReport(all, "unknown")).toBe(newest);
  expect(chooseReport(all, reading.id)).toBe(reading);
});

test("forecasts and cohort results are found by the models' declarations", () => {
  expect(reports.filter(isForecast)).toMatchObject([{ name: "teacher-drift" }]);
  expect(reports.filter((report) => hasSection(report, "cohorts"))).toMatchObject([
    { name: "school-cohort" },
  ]);
});
