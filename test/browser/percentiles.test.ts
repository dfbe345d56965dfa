import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getCommandOutput } from "../testing/service.ts";
import { findUsabilityErrors } from "./testing/inspect.ts";
import { startPortal } from "./testing/portal.ts";
import { followLink, getCard, getLink, getTable, waitForText } from "./testing/steps.ts";

const { folder: directory, open, api, addUser, chalkline } = await startPortal("serve");
await getCommandOutput(["simulate", "--schools", "10", "--years", "5", "--out", directory]);
const files = ["scores", "roster"].flatMap((role) => [`--${role}`, join(directory, `simulated-${role}.csv`)]);
const dataset = JSON.parse(await chalkline("import", ...files, "--json"));

async function publishModel(model: string, settings = {}): Promise<string> {
  const path = join(directory, "settings.json");
  await writeFile(path, JSON.stringify(settings));
  const { id } = JSON.parse(
    await chalkline("run", dataset.id, "--model", model, "--settings", path, "--json"),
  );
  await chalkline("publish", id);
  return id;
}

const cutScores = [3, 4, 5].flatMap((grade) => [
  { grade, level: "Proficient", score: 290 + 40 * grade },
  { grade, level: "Advanced", score: 330 + 40 * grade },
]);
const percentileRunId = await publishModel("school-percentile");
const projectionRunId = await publishModel("projection", { cutScores });
const principalSession = await addUser("principal", "--school", "S01");

test("a principal sees median percentiles by grade and group, and then each student's chance", async () => {
  const principal = api(principalSession);
  const { school } = await principal.request(
    '{ school(id: "S01") { estimates { span year grade medianSgp } } }',
  );
  const latest = school.estimates.findLast(({ span }: { span: string }) => span === "YEAR");
  const page = await open(principalSession, "/schools/S01");
  await waitForText(
    page.locator("main"),
    new RegExp(`Grade ${latest.grade}: ${latest.medianSgp} \\(95% range`),
  );
  await followLink(getLink(page, "Growth percentiles"));
  await getCard(page, "By student group").getByRole("img").waitFor();
  expect(await findUsabilityErrors(page)).toEqual([]);

  await followLink(getLink(page, "Students' projections"));
  const { projections } = await principal.request(
    `{ projections(runId: "${projectionRunId}", unitKind: SCHOOL, unitId: "S01", first: 1000) { nodes { studentId grade outlook } } }`,
  );
  const expectedIds = projections.nodes.flatMap(
    (row: { studentId: string; grade: number; outlook: string }) =>
      row.grade === 3 && row.outlook === "BORDERLINE" ? row.studentId : [],
  );
  expect(expectedIds.length).toBeGreaterThan(0);
  const shownIds = await getTable(page, "Borderline students").locator("tbody th").allTextContents();
  expect(shownIds.toSorted()).toEqual(expectedIds.toSorted());
  expect(await findUsabilityErrors(page)).toEqual([]);
});

test("staff see the goodness of fit and the calibration", async () => {
  const page = await open(await addUser("researcher"), `/runs/${percentileRunId}/fit`);
  expect(await getTable(page, "Percentiles by decile of prior score").locator("tbody tr").count()).toBe(10);
  await page.goto(`/runs/${projectionRunId}`);
  await waitForText(getCard(page, "How well the chances held up"), /Brier score/);
  expect(await findUsabilityErrors(page)).toEqual([]);
});
