// Usage: npm run bench -- load [postgres|embedded [SCORES.csv]]. Stores a simulated state, then loads its server.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createTestLocation } from "../../apps/server/src/testing/store.ts";
import { startPostgres } from "../deployment/testing/postgres.ts";
import {
  countEstimates,
  countEvents,
  waitForJobOutput,
  publishRun,
  startImport,
  startRun,
} from "../testing/operations.ts";
import { getCommandOutput } from "../testing/service.ts";
import { type Client, Site } from "../testing/site.ts";
import { runClients } from "./clients.ts";
import { computeMedian, printTable } from "./measure.ts";

const STATE_SCHOOLS = 730;
const CLIENTS = 20;
const WARM_UP_MILLISECONDS = 4000;
const LOAD_MILLISECONDS = 8000;

/** A school, its published runs, and every figure that the portal shows for its teachers. */
const DASHBOARD = `query ($schoolId: ID!, $runId: ID!) {
  school(id: $schoolId) { id name runs { id title subject unitKind periods { span year } } }
  estimates(runId: $runId, schoolId: $schoolId, first: 100) {
    totalCount
    nodes {
      id unitId unitName span year students withheld estimate se lower upper reliability
      percentile percentileLower percentileUpper level probabilityAboveAverage
    }
    pageInfo { hasNextPage endCursor }
  }
}`;

async function measureSeconds<Result>(work: () => Promise<Result>) {
  const started = performance.now();
  return { result: await work(), seconds: (performance.now() - started) / 1000 };
}

/** One principal for each school, so that no cache holds just the rows that are asked for. */
async function buildDashboardCalls(admin: Client, runId: string) {
  const { schools } = await admin.request("{ schools(first: 1000) { nodes { id } } }");
  const calls = [];
  for (const { id: schoolId } of schools.nodes) {
    const { issueToken } = await admin.request(
      `mutation ($email: String!, $schoolId: ID!) {
        addUser(email: $email, role: PRINCIPAL, schoolIds: [$schoolId]) { id }
        issueToken(email: $email) { jwt }
      }`,
      { email: `principal-${calls.length}@example.org`, schoolId },
    );
    const body = JSON.stringify({ query: DASHBOARD, variables: { schoolId, runId } });
    calls.push({ token: issueToken.jwt, body });
  }
  return calls;
}

async function measureSite(site: Site, scores: string) {
  const { admin, url } = await site.serve();
  const imported = await measureSeconds(() => waitForJobOutput(admin, startImport(admin, scores)));
  const run = async (model?: string) => {
    const { id } = await waitForJobOutput(admin, startRun(admin, imported.result.id, model));
    if ((await countEstimates(admin, id)) === 0) throw new Error("The run has no estimates.");
    return id;
  };
  const runs = [await measureSeconds(run), await measureSeconds(run), await measureSeconds(run)];
  const published = await measureSeconds(() => publishRun(admin, runs[0].result));

  const calls = await buildDashboardCalls(admin, runs[0].result);
  const applyLoad = (until: Promise<unknown>) => runClients(`${url}/graphql`, CLIENTS, calls, until);
  const cold = await applyLoad(sleep(WARM_UP_MILLISECONDS));
  const quiet = await applyLoad(sleep(LOAD_MILLISECONDS));
  const fit = measureSeconds(run);
  const fitting = await applyLoad(fit);
  const annual = await measureSeconds(() => run("teacher-year"));
  const logged = await countEvents(admin, { action: "data.read" });
  if (logged < cold.requests + quiet.requests + fitting.requests)
    throw new Error("Some reads were not logged.");

  return {
    "import, s": imported.seconds.toFixed(1),
    "start of a teacher-hlm run to its estimates, s (target 5)": computeMedian(
      runs.map(({ seconds }) => seconds),
    ).toFixed(1),
    "the same for teacher-year, s": annual.seconds.toFixed(1),
    "publish, s": published.seconds.toFixed(1),
    "dashboards a second (target 500)": quiet.perSecond.toFixed(0),
    "p50, ms": quiet.p50.toFixed(0),
    "p95, ms (target 50)": quiet.p95.toFixed(0),
    "p95 in the first seconds, ms": cold.p95.toFixed(0),
    "p95 during a fit, ms (target: twice p95)": fitting.p95.toFixed(0),
    "that run under this load, s": (await fit).seconds.toFixed(1),
  };
}

async function measureOnDatabase(database: string, scores: string) {
  const postgres = database === "postgres" ? await startPostgres() : null;
  const site = new Site(
    postgres ? await createTestLocation(postgres.url) : { directory: join(scratch, "store") },
  );
  try {
    return await measureSite(site, scores);
  } finally {
    await site.killAll();
    await postgres?.remove();
    rmSync(site.location.directory, { recursive: true });
  }
}

async function simulateState() {
  await getCommandOutput(["simulate", `--schools=${STATE_SCHOOLS}`, "--co-teaching=0", `--out=${scratch}`]);
  return join(scratch, "simulated-scores.csv");
}

const [only, given] = process.argv.slice(2);
const databases = only ? [only] : ["postgres", "embedded"];
const scratch = mkdtempSync(join(tmpdir(), "chalkline-load-"));
try {
  const scores = given ?? (await simulateState());
  const results: Record<string, string>[] = [];
  for (const database of databases) results.push(await measureOnDatabase(database, scores));
  printTable(
    ["measure", ...databases],
    Object.keys(results[0]).map((name) => [name, ...results.map((result) => result[name])]),
  );
} finally {
  rmSync(scratch, { recursive: true });
}
