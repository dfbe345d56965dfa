// Writes a simulated store with a run of every model and study, and the files that test/released reads.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { MODELS, STUDIES } from "@chalkline/estimation/internal";
import { PGlite } from "@electric-sql/pglite";
import { ColumnFiles } from "../../apps/server/src/platform/files/column-files.ts";
import { getCommandOutput } from "../testing/service.ts";
import { Site } from "../testing/site.ts";

type Row = Record<string, string>;

interface RunRequest {
  readonly name: string;
  readonly variant?: string;
  readonly dataset?: "plain" | "csem" | null;
  readonly settings?: object;
  /** Labels of earlier requests. */
  readonly sources?: string[];
}

const MATH_RELIABILITY = { testReliabilities: [{ subject: "math", reliability: 0.85 }] };
const SMALL_LAB = { schools: 40, sweepPoints: 2 };

const REQUESTS: RunRequest[] = [
  ...MODELS.map(({ name }) => ({ name })),
  { name: "teacher-year", variant: "math reliability", settings: MATH_RELIABILITY },
  { name: "school-composite", variant: "math reliability", settings: MATH_RELIABILITY },
  ...["teacher-year", "teacher-drift", "school-cohort", "tenure", "bias"].map((name) => ({
    name,
    variant: "csem",
    dataset: "csem" as const,
  })),
  ...STUDIES.map(({ name }) =>
    name === "bias-lab" ? { name, dataset: null, settings: SMALL_LAB } : { name },
  ),
  { name: "sensitivity", variant: "schools", settings: { unit: "school" } },
  { name: "sensitivity", variant: "of runs", sources: ["teacher-year", "teacher-drift", "teacher-hlm"] },
  { name: "tenure", variant: "early decision", settings: { window: 1, yearsToTenure: 1 } },
  { name: "tenure", variant: "of a run", sources: ["teacher-year, math reliability"] },
  { name: "bias", variant: "of a run", sources: ["teacher-drift"] },
];

/** Simulates a district and imports it. Returns the dataset's id. */
async function importDistrict(site: Site, directory: string, schoolCount: number, withCsem: boolean) {
  const size = [`--schools=${schoolCount}`, "--years=6", "--class-size=18", "--persistent-variance=0.04"];
  await getCommandOutput(["simulate", ...size, `--out=${directory}`]);
  const getPath = (role: string) => join(directory, `simulated-${role}.csv`);
  if (withCsem) {
    const lines = readFileSync(getPath("scores"), "utf8").trim().split(/\r?\n/);
    const withColumn = lines.map((line, index) => `${line},${index === 0 ? "csem" : 7 + (index % 5)}\n`);
    writeFileSync(getPath("scores"), withColumn.join(""));
  } else {
    // Without the column, `yearsToTenure` applies, so that a small district has enough tenured teachers.
    const teachers = readFileSync(getPath("teachers"), "utf8");
    writeFileSync(getPath("teachers"), teachers.replace("tenured", "unused"));
  }
  const files = ["scores", "roster", "teachers", "schools"].flatMap((role) => [`--${role}`, getPath(role)]);
  return (await site.getJson("import", ...files)).id as string;
}

/** Returns the runs' ids by label. */
async function startRuns(site: Site, scratch: string) {
  const datasetIds = {
    plain: await importDistrict(site, scratch, 8, false),
    csem: await importDistrict(site, scratch, 5, true),
  };
  const runIds = new Map<string, string>();
  for (const { name, variant, dataset = "plain", settings = {}, sources } of REQUESTS) {
    writeFileSync(join(scratch, "settings.json"), JSON.stringify(settings));
    const { id } = await site.getJson(
      "run",
      ...(dataset ? [datasetIds[dataset]] : []),
      ...[MODELS.some((model) => model.name === name) ? "--model" : "--study", name],
      ...(sources ? ["--of", ...sources.map((label) => runIds.get(label) as string)] : []),
      ...["--settings", join(scratch, "settings.json")],
    );
    runIds.set(variant ? `${name}, ${variant}` : name, id);
  }
  return runIds;
}

const RUN_QUERY = `
  SELECT run.id, kind, run.name, run."engineVersion", "sourceRunIds", settings::json, result::json, digest,
    "panelDigest", "keyId", "unitKind", subject
  FROM "Run" run JOIN "RunResult" ON "runId" = run.id LEFT JOIN "Dataset" ON "Dataset".id = "datasetId"
  WHERE run.id = $1`;
const ESTIMATES_QUERY = `
  SELECT to_jsonb(stored) - '{runId,position,rated,unitKind,unitKey,unitName,schoolIds}'::text[] AS estimate
  FROM "Estimate" stored WHERE "runId" = $1 AND rated ORDER BY position`;

/** Copies the runs and their panels out of a closed store, so that tests can read them with no database. */
async function exportRuns(storeDirectory: string, runIds: Map<string, string>, outputDirectory: string) {
  const database = new PGlite(join(storeDirectory, "database"));
  const runs = [];
  for (const [label, id] of runIds) {
    const [{ keyId, unitKind, subject, ...run }] = (await database.query<Row>(RUN_QUERY, [id])).rows;
    if (keyId) {
      const panel = await new ColumnFiles(storeDirectory).read(keyId, run.panelDigest);
      writeFileSync(join(outputDirectory, `${run.panelDigest}.panel.gz`), gzipSync(panel, { level: 9 }));
    }
    const estimates = (await database.query<Row>(ESTIMATES_QUERY, [id])).rows.map((row) => row.estimate);
    const result = run.kind === "model" ? { unitKind, subject, summary: run.result, estimates } : run.result;
    runs.push({ label, ...run, result });
  }
  await database.close();
  writeFileSync(join(outputDirectory, "runs.json.gz"), gzipSync(JSON.stringify(runs), { level: 9 }));
  const digests = Object.fromEntries(runs.map(({ label, digest }) => [label, digest]));
  writeFileSync(join(outputDirectory, "digests.json"), `${JSON.stringify(digests, null, 2)}\n`);
}

export async function writePinnedRuns(outputDirectory: string) {
  const scratch = mkdtempSync(join(tmpdir(), "chalkline-fixture-"));
  const site = new Site({ directory: join(scratch, "store") });
  mkdirSync(outputDirectory);
  try {
    const { admin, stop } = await site.serve();
    const runIds = await startRuns(site, scratch);
    const runId = runIds.get("teacher-year, csem") as string;
    await site.getOutput("publish", runId);
    await site.getOutput("bundle", runId, "--out", join(outputDirectory, "bundle.zip"));
    const query = "query ($runId: ID!) { estimates(runId: $runId, first: 1) { nodes { unitId year } } }";
    const [{ unitId, year }] = (await admin.request(query, { runId })).estimates.nodes;
    const period = ["--span=year", `--year=${year}`];
    await site.getOutput("receipt", runId, unitId, ...period, "--out", join(outputDirectory, "receipt.json"));
    writeFileSync(join(outputDirectory, "public.key"), await site.getOutput("audit", "key"));
    await stop();
    const options = ["--owner=0", "--group=0", "--use-compress-program=xz -9", "--directory", scratch];
    execFileSync("tar", ["-cf", join(outputDirectory, "store.tar.xz"), ...options, "store"]);
    await exportRuns(site.location.directory, runIds, outputDirectory);
  } finally {
    await site.killAll();
    rmSync(scratch, { recursive: true });
  }
}
