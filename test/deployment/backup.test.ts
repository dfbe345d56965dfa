import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  countEstimates,
  waitForJobOutput,
  MODEL_FLAGS,
  publishRun,
  startImport,
  startRun,
} from "../testing/operations.ts";
import { createSite, createScratchDirectory, startSharedPostgres, simulateScores } from "./testing/sites.ts";
import { queryStoredValues } from "./testing/stored-values.ts";

const postgres = await startSharedPostgres();
const scores = await simulateScores();
const testDirectory = createScratchDirectory();

test("a store in use moves from embedded to PostgreSQL and back, with its tokens and its log", async () => {
  let site = await createSite(null);
  let server = await site.serve();
  let admin = server.admin;
  const dataset = await waitForJobOutput(admin, startImport(admin, scores));
  const run = await waitForJobOutput(admin, startRun(admin, dataset.id));
  await publishRun(admin, run.id);
  const storedValues = await queryStoredValues(admin);

  for (const [move, serverUrl] of [postgres.url, null].entries()) {
    const file = join(testDirectory, `move-${move}.tar.gz`);
    const unfinished = await startRun(admin, dataset.id);
    let busy = true;
    const reading = (async () => {
      while (busy) await countEstimates(admin, run.id);
    })();
    await site.getOutput("backup", "--out", file).finally(() => (busy = false));
    await reading;
    expect((await stat(file)).mode & 0o077).toBe(0);
    await server.stop();

    site = await createSite(serverUrl);
    await site.getOutput("restore", file);
    await expect(site.getOutput("restore", file)).rejects.toThrow("already holds a store");
    site.token = Promise.resolve(server.token);
    ({ admin } = server = await site.serve());
    expect(await queryStoredValues(admin)).toEqual(storedValues);
    expect((await waitForJobOutput(admin, unfinished)).digest).toBe(run.digest);
    await site.getOutput("replay", run.id);
    await site.getOutput("audit", "verify");
  }
  expect((await site.getJson("run", dataset.id, ...MODEL_FLAGS)).digest).toBe(run.digest);
});

test("a damaged backup restores nothing, and leaves room for a whole one", async () => {
  const [source, target] = [await createSite(postgres.url), await createSite(postgres.url)];
  await source.getOutput("import", "--scores", scores);
  const [whole, damaged] = [join(testDirectory, "whole.tar.gz"), join(testDirectory, "damaged.tar.gz")];
  await source.getOutput("backup", "--out", whole);
  const bytes = await readFile(whole);
  const middle = bytes.length >> 1;

  for (const content of [bytes.subarray(0, -4), bytes.with(middle, bytes[middle] ^ 1), "not a backup"]) {
    await writeFile(damaged, content);
    await expect(target.getOutput("restore", damaged)).rejects.toThrow("is damaged or cut off");
    expect(await readdir(target.location.directory)).toEqual([]);
  }
  await target.getOutput("restore", whole);
  await target.getOutput("audit", "verify");
});
