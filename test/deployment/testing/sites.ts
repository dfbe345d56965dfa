import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import { createTestLocation } from "../../../apps/server/src/testing/store.ts";
import { getCommandOutput, type Environment } from "../../testing/service.ts";
import { Site } from "../../testing/site.ts";
import { startPostgres } from "./postgres.ts";

/** Creates a temporary directory that is removed after the test file. */
export function createScratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "chalkline-scratch-"));
  afterAll(() => rmSync(directory, { recursive: true }));
  return directory;
}

export async function simulateScores(schools = 6) {
  const directory = createScratchDirectory();
  await getCommandOutput([
    "simulate",
    `--schools=${schools}`,
    "--years=3",
    "--co-teaching=0",
    `--out=${directory}`,
  ]);
  return join(directory, "simulated-scores.csv");
}

/** A server that lasts as long as the test file. */
export async function startSharedPostgres() {
  const postgres = await startPostgres();
  afterAll(postgres.remove);
  return postgres;
}

/** An empty store that lasts as long as the test: on that server, or else embedded. */
export async function createSite(serverUrl: string | null, environment: Environment = {}) {
  const location = await createTestLocation(serverUrl);
  const site = new Site(location, { CHALKLINE_JOB_LEASE_SECONDS: "10", ...environment });
  onTestFinished(() => site.killAll().finally(location.remove));
  return site;
}
