import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { countEstimates, waitForJobOutput, startRun } from "../testing/operations.ts";
import { ADMIN, Site } from "../testing/site.ts";
import { createSite, createScratchDirectory, startSharedPostgres } from "./testing/sites.ts";
import { queryStoredValues } from "./testing/stored-values.ts";

const FIXTURES = join(import.meta.dirname, "fixtures");
const postgres = await startSharedPostgres();

describe.each(readdirSync(FIXTURES))("written by version %s", (version) => {
  const getFixturePath = (name: string) => join(FIXTURES, version, name);
  const testDirectory = createScratchDirectory();

  async function expectUsable(site: Site) {
    const expected = JSON.parse(readFileSync(getFixturePath("figures.json"), "utf8"));
    site.token = Promise.resolve(await site.getOutput("token", ADMIN));
    const { admin } = await site.serve();
    expect(await queryStoredValues(admin)).toEqual(expected);
    const [earlier] = expected.runs.nodes;
    const run = await waitForJobOutput(admin, startRun(admin, expected.datasets.nodes[0].id, earlier.name));
    expect(await countEstimates(admin, run.id)).toBe(earlier.estimates.nodes.length);
    await site.getOutput("audit", "verify");
  }

  test("a store opens, shows the same figures, takes new runs and verifies", async () => {
    execFileSync("tar", ["-xf", getFixturePath("store.tar.xz"), "--directory", testDirectory]);
    const site = new Site({ directory: join(testDirectory, "store") });
    onTestFinished(() => site.killAll());
    await expectUsable(site);
  });

  test("so does its backup, restored to PostgreSQL", async () => {
    const site = await createSite(postgres.url);
    await site.getOutput("restore", getFixturePath("backup.tar.gz"));
    await expectUsable(site);
  });
});
