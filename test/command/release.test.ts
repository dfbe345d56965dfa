import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { District } from "../../apps/server/src/testing/district.ts";
import { Site } from "../testing/site.ts";

const district = await District.start({ schools: 6, years: 2, transfers: 0, districts: 1, seed: 7 });
const { directory } = district.app.store;
const site = new Site({ directory });
afterAll(() => district.app.close());

it("creates, publishes and withdraws a release", async () => {
  const planPath = join(directory, "plan.json");
  await writeFile(
    planPath,
    JSON.stringify({ models: [{ model: "school-year" }, { model: "school-cohort" }] }),
  );
  const created = await site.getJson(
    "release",
    "create",
    district.datasetId,
    "--name",
    "First",
    "--plan",
    planPath,
  );
  const subjects = [{ subject: "math" }, { subject: "reading" }];
  expect(created).toMatchObject({
    state: "draft",
    runs: subjects.map((subject) => ({ ...subject, id: expect.any(String), model: "school-year" })),
    unrated: subjects.map((subject) => ({ ...subject, model: "school-cohort", reason: expect.any(String) })),
  });
  const published = await site.getJson("release", "publish", created.id, "--appeal-days", "10");
  expect((Date.parse(published.appealsCloseAt) - Date.parse(published.publishedAt)) / 86_400_000).toBeCloseTo(
    10,
    1,
  );
  expect(await site.getOutput("release", "show", created.id)).toContain(created.runs[0].id);
  const outputDirectory = join(directory, "reports");
  await site.getOutput("release", "reports", created.id, "--out", outputDirectory);
  const fileNames = await readdir(outputDirectory);
  expect(fileNames.filter((name) => /^simulated-school-\w+\.pdf$/.test(name))).toHaveLength(6);
  await site.getOutput("release", "withdraw", created.id, "--reason", "A trial.");
  expect((await site.getJson("release", "list")).releases).toMatchObject([
    { name: "First", state: "withdrawn" },
  ]);
});
