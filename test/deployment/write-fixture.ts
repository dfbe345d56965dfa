// Keeps a small simulated store of this version, and its backup, for fixtures.test.ts. Its keys protect only simulated data.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { waitForJobOutput, publishRun, startImport, startRun } from "../testing/operations.ts";
import { getCommandOutput } from "../testing/service.ts";
import { Site } from "../testing/site.ts";
import { queryStoredValues } from "./testing/stored-values.ts";
import { writePinnedRuns } from "./write-pinned-runs.ts";

const { version } = JSON.parse(readFileSync(join(import.meta.dirname, "../../package.json"), "utf8"));
const fixture = join(import.meta.dirname, "fixtures", version);
const scratch = mkdtempSync(join(tmpdir(), "chalkline-fixture-"));
const site = new Site({ directory: join(scratch, "store") });
mkdirSync(fixture, { recursive: true });
try {
  await getCommandOutput(["simulate", "--schools=4", "--years=3", "--co-teaching=0", `--out=${scratch}`]);
  const { admin, stop } = await site.serve();
  const dataset = await waitForJobOutput(admin, startImport(admin, join(scratch, "simulated-scores.csv")));
  for (const model of ["school-year", "teacher-hlm"]) {
    await publishRun(admin, (await waitForJobOutput(admin, startRun(admin, dataset.id, model))).id);
  }
  writeFileSync(join(fixture, "figures.json"), `${JSON.stringify(await queryStoredValues(admin))}\n`);
  await site.getOutput("backup", "--out", join(fixture, "backup.tar.gz"));
  await stop();
  const options = ["--owner=0", "--group=0", "--use-compress-program=xz -9", "--directory", scratch];
  execFileSync("tar", ["-cf", join(fixture, "store.tar.xz"), ...options, "store"]);
} finally {
  await site.killAll();
  rmSync(scratch, { recursive: true });
}
await writePinnedRuns(join(fixture, "pinned"));
