// Usage: npm run bench -- audit [--part log|state] [--database postgres|embedded] [--entries N] [--schools N]
// [--co-teaching SHARE].
// Times proofs and verification on a long log, and explanations and evidence on a simulated state.
import { randomInt, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { decodeHexHashes, hashLeaf, verifyInclusion } from "@chalkline/ledger/internal";
import { createTestLocation } from "../../apps/server/src/testing/store.ts";
import { startPostgres } from "../deployment/testing/postgres.ts";
import { waitForJobOutput, startImport, startRun } from "../testing/operations.ts";
import { getCommandOutput } from "../testing/service.ts";
import { Site } from "../testing/site.ts";
import { fillLog } from "./fill-log.ts";
import { printTable } from "./measure.ts";

const MODELS = ["teacher-hlm", "teacher-year", "teacher-drift", "school-year", "school-cohort"];
const SAMPLES = 100;

const { values: options } = parseArgs({
  options: {
    part: { type: "string" },
    database: { type: "string", default: "postgres" },
    entries: { type: "string", default: "1000000" },
    "co-teaching": { type: "string", default: "0" },
    schools: { type: "string", default: "730" },
  },
});
const scratch = mkdtempSync(join(tmpdir(), "chalkline-bench-"));
const rows: string[][] = [];

async function measureOnce<Result>(name: string, work: () => Promise<Result>) {
  console.error(`Timing ${name}`);
  const started = performance.now();
  const result = await work();
  rows.push([name, `${((performance.now() - started) / 1000).toFixed(2)} s`, ""]);
  return result;
}

async function measureRepeatedly(name: string, work: (sample: number) => Promise<unknown>) {
  const times = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    const started = performance.now();
    await work(sample);
    times.push(performance.now() - started);
  }
  times.sort((a, b) => a - b);
  rows.push([name, ...[0.5, 0.95].map((share) => `${times[share * SAMPLES].toFixed(1)} ms`)]);
}

/** Reads like a principal's of one school's teachers. */
function fillRandomLog(site: Site, entryCount: number) {
  const runs = [randomUUID()];
  return fillLog(site, entryCount, () => {
    const school = randomInt(730);
    const teachers = Array.from({ length: 1 + randomInt(12) }, (_, teacher) => `T${20 * school + teacher}`);
    return { action: "data.read", fields: ["estimates"], runs, schools: [`S${school}`], teachers };
  });
}

async function measureLog(site: Site) {
  const entries = Number(options.entries);
  await measureOnce(`writing ${entries} entries`, () => fillRandomLog(site, entries));
  const { admin } = await site.serve();
  const { checkpoint } = await admin.request("{ checkpoint { size rootHash } }");
  const requestProof = async (field: string, index: string, at: number) => {
    const query = `query ($at: Int!) { proof: ${field}(${index}: $at, size: ${checkpoint.size}) { hashes } }`;
    return decodeHexHashes((await admin.request(query, { at })).proof.hashes);
  };
  const [known] = (
    await admin.request(`{ auditEvents(filter: { action: "user.added" }) { nodes { index body } } }`)
  ).auditEvents.nodes;
  const tree = { size: checkpoint.size, root: Buffer.from(checkpoint.rootHash, "hex") };
  if (
    !verifyInclusion(
      hashLeaf(known.body),
      known.index,
      await requestProof("inclusionProof", "index", known.index),
      tree,
    )
  ) {
    throw new Error("A proof does not hold.");
  }
  await measureRepeatedly("an inclusion proof (target 20 ms)", () =>
    requestProof("inclusionProof", "index", randomInt(entries)),
  );
  await measureRepeatedly("a consistency proof (target 20 ms)", () =>
    requestProof("consistencyProof", "earlierSize", 1 + randomInt(entries)),
  );
  await measureRepeatedly("the entries about one teacher", (sample) =>
    admin.request(
      `{ auditEvents(filter: { teacherId: "T${140 * sample}" }) { totalCount nodes { time actor } } }`,
    ),
  );
  await measureOnce("`audit verify` (target 30 s)", () => site.getOutput("audit", "verify"));
}

const SCORE = "{ subject year score source { file line } }";
const EXPLAIN = `query ($id: ID!) {
  estimate(id: $id) {
    explanation {
      steps { name value } yearWeights { year weight }
      counted(first: 1000) { nodes { studentId predictedScore share contribution actual ${SCORE} priors ${SCORE} } }
      leftOut(first: 1000) { nodes { studentId reason source { file line } } }
    }
  }
}`;

const COMPARE = `query ($beforeId: ID!, $afterId: ID!) {
  compareRuns(beforeId: $beforeId, afterId: $afterId) {
    differences { matched moved changes { nodes { unitId change } } ratings { nodes { unitId change } } }
  }
}`;

async function measureState(site: Site) {
  await getCommandOutput([
    "simulate",
    `--schools=${options.schools}`,
    "--years=12",
    `--co-teaching=${options["co-teaching"]}`,
    `--out=${scratch}`,
  ]);
  const { admin } = await site.serve();
  const dataset = await waitForJobOutput(admin, startImport(admin, join(scratch, "simulated-scores.csv")));
  const runIds: string[] = [];
  let ids: string[] = [];
  const explainedIds: string[][] = [];
  for (const model of MODELS.toReversed()) {
    const { id: runId } = await waitForJobOutput(admin, startRun(admin, dataset.id, model));
    runIds.unshift(runId);
    // Sorted so that the sample is of the estimates with the most students, which take longest.
    const list = `{ estimates(runId: "${runId}", first: ${SAMPLES + 1}, orderBy: { field: STUDENTS, direction: DESC }) { nodes { id } } }`;
    ids = (await admin.request(list)).estimates.nodes.map(({ id }: { id: string }) => id);
    const requestExplanation = (sample: number) => admin.request(EXPLAIN, { id: ids[sample % ids.length] });
    const scope = explainedIds.length === 0 ? "the dataset's" : "the run's";
    await measureOnce(`${model}: ${scope} first explanation (target 0.5 s)`, () =>
      requestExplanation(SAMPLES),
    );
    await measureRepeatedly(`${model}: any other (target 300 ms)`, requestExplanation);
    explainedIds.push(ids);
  }
  await measureRepeatedly("explanations that alternate among the five runs", (sample) => {
    const runEstimateIds = explainedIds[sample % MODELS.length];
    return admin.request(EXPLAIN, { id: runEstimateIds[sample % runEstimateIds.length] });
  });

  const [runId, annualRunId] = runIds;
  const file = join(scratch, "evidence");
  const downloadReceipt = (sample: number) =>
    admin.download(`estimates/${ids[sample % ids.length]}/receipt.json`, file);
  await measureOnce("a run's first receipt", () => downloadReceipt(SAMPLES));
  await measureRepeatedly("any other receipt", downloadReceipt);
  await measureOnce("`replay`", () => site.getOutput("replay", runId));
  await measureOnce("`bundle`", () => site.getOutput("bundle", runId, "--out", file));
  await measureOnce("`verify` of that bundle", () => getCommandOutput(["verify", file]));
  await measureOnce("`audit verify` of the five runs", () => site.getOutput("audit", "verify"));

  const other = await waitForJobOutput(admin, startRun(admin, dataset.id, "teacher-year", "reading"));
  await measureOnce("a first comparison of two teacher-year runs (target 0.5 s)", () =>
    admin.request(COMPARE, { beforeId: annualRunId, afterId: other.id }),
  );
}

const postgres = options.database === "postgres" ? await startPostgres() : null;
try {
  for (const [part, measure] of Object.entries({ log: measureLog, state: measureState })) {
    if (part !== (options.part ?? part)) continue;
    const location = postgres && (await createTestLocation(postgres.url));
    const site = new Site(location ?? { directory: join(scratch, part) });
    await measure(site).finally(() => site.killAll().then(location?.remove));
  }
  printTable(["work", "time or median", "95th percentile"], rows);
} finally {
  await postgres?.remove();
  rmSync(scratch, { recursive: true });
}
