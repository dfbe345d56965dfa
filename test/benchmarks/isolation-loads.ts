import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { getIntrospectionQuery } from "graphql";
import { StoreClient } from "../../apps/server/src/app/operator-api/client.ts";
import { startRun, waitForJobOutput } from "../testing/operations.ts";
import type { Site } from "../testing/site.ts";
import type { IsolationFixture } from "./isolation-site.ts";

const LOAD_MILLISECONDS = 10_000;
/** Dashboards start on a schedule, so that a stall counts once for each one that it delays. */
const DASHBOARD_INTERVAL_MILLISECONDS = 100;
const WARM_UP_COUNT = 30;
const HEAVY_CLIENT_COUNT = 4;

interface Load {
  readonly name: string;
  readonly send: (url: string) => Promise<unknown>;
  /** Is sent once before the measurement, so that what it caches is in place. */
  readonly needsWarmUp?: boolean;
  /** For work that takes longer than `LOAD_MILLISECONDS` to reach the database. */
  readonly milliseconds?: number;
}

const buildAliases = (count: number, buildField: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `a${index}: ${buildField(index)}`).join(" ");

async function sendRequest(url: string, token: string, body?: string, contentType = "application/json") {
  const headers = { authorization: `Bearer ${token}`, "content-type": contentType };
  const response = await fetch(url, { method: body === undefined ? "GET" : "POST", headers, body });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function sendQuery(url: string, token: string, query: string) {
  const response = await sendRequest(`${url}/graphql`, token, JSON.stringify({ query }));
  const body = Buffer.from(await response.arrayBuffer());
  if (body.toString("latin1", 0, 8) !== '{"data":') throw new Error(body.toString("utf8", 0, 500));
}

async function importAccounts(url: string, token: string, count: number) {
  const prefix = randomUUID();
  const lines = Array.from(
    { length: count },
    (_, index) => `${prefix}-${index}@example.org,teacher,T${index}`,
  );
  const file = ["email,role,teacher_id", ...lines].join("\n");
  const upload = await sendRequest(`${url}/uploads?name=accounts.csv`, token, file, "text/csv");
  const { id } = (await upload.json()) as { id: string };
  await sendQuery(url, token, `mutation { importUsers(uploadId: "${id}") { added } }`);
}

export function listLoads(fixture: IsolationFixture): Load[] {
  const { teacher, researcher, admin } = fixture.tokens;
  const run = `runId: "${fixture.teacherRunId}"`;
  const defineQueryLoad = (
    name: string,
    token: string,
    buildQuery: () => string,
    needsWarmUp = false,
  ): Load => ({
    name,
    send: (url) => sendQuery(url, token, buildQuery()),
    needsWarmUp,
  });
  const defineDownloadLoad = (name: string, token: string, path: string): Load => ({
    name,
    send: async (url) =>
      (await sendRequest(`${url}/downloads/${path}`, token)).body?.pipeTo(new WritableStream()),
  });
  // A new threshold and order each time, so that no result is cached.
  const buildFilter = () => `filter: { minEstimate: ${-1 - Math.random()} }`;
  const buildCursor = (offset: number) => `after: "${Buffer.from(`after:${offset}`).toString("base64url")}"`;
  const buildOrder = () =>
    ["UNIT_ID", "YEAR", "GRADE", "STUDENTS", "ESTIMATE", "SE"]
      .map((field) => ({ field, key: Math.random() }))
      .sort((a, b) => a.key - b.key)
      .map(({ field }) => `{ field: ${field} }`)
      .join();
  const rows = "nodes { id unitId span year students estimate se lower upper level }";
  const explanation =
    "explanation { counted(first: 400) { nodes { studentId contribution priors { score } } } }";
  return [
    { name: "nothing", send: () => sleep(DASHBOARD_INTERVAL_MILLISECONDS) },
    defineQueryLoad(
      "110 counts of views",
      teacher,
      () =>
        `{ estimate(id: "${fixture.ownEstimateId}") { ${buildAliases(110, () => "views { totalCount }")} } }`,
    ),
    defineQueryLoad(
      "10 records of disclosures",
      teacher,
      () => `{ ${buildAliases(10, () => "disclosures(grouped: true) { nodes { actor seen } }")} }`,
    ),
    defineQueryLoad(
      "40 filtered totals",
      researcher,
      () => `{ ${buildAliases(40, () => `estimates(${run}, ${buildFilter()}) { totals { count } }`)} }`,
    ),
    defineQueryLoad(
      "10 explanations of the largest school",
      researcher,
      () => `{ estimate(id: "${fixture.largestEstimateId}") { ${buildAliases(10, () => explanation)} } }`,
      true,
    ),
    defineQueryLoad(
      "20 cached pages of 1,000 estimates",
      researcher,
      () =>
        `{ ${buildAliases(20, (index) => `estimates(${run}, first: 1000, ${buildCursor(1000 * index)}) { ${rows} }`)} }`,
      true,
    ),
    defineQueryLoad(
      "20 filtered, sorted later pages",
      researcher,
      () =>
        `{ ${buildAliases(20, () => `estimates(${run}, ${buildFilter()}, orderBy: [${buildOrder()}], ${buildCursor(5000)}) { ${rows} }`)} }`,
    ),
    defineQueryLoad("the schema 4 times", teacher, () =>
      getIntrospectionQuery().replace(
        /__schema \{/,
        `${buildAliases(3, () => "__schema { types { ...FullType } }")} $&`,
      ),
    ),
    defineDownloadLoad("a run's CSV", researcher, `runs/${fixture.teacherRunId}/estimates.csv`),
    defineDownloadLoad("the whole log", admin, "audit/log.jsonl"),
    defineDownloadLoad("every PDF", researcher, `releases/${fixture.releaseId}/reports.tar`),
    { name: "imports of 40,000 accounts", send: (url) => importAccounts(url, admin, 40_000) },
    defineQueryLoad(
      "replays",
      researcher,
      () => `mutation { replayRun(id: "${fixture.teacherRunId}") { exact } }`,
    ),
    // Last, since the next server would resume its jobs.
    {
      name: "new runs",
      send(url) {
        const client = new StoreClient(url, researcher);
        return waitForJobOutput(client, startRun(client, fixture.datasetId, "teacher-year"));
      },
      milliseconds: 5 * LOAD_MILLISECONDS,
    },
  ];
}

/** The p95 and maximum of a principal's dashboard in milliseconds, on a new server that `load` keeps busy. */
export async function measureDashboard(site: Site, fixture: IsolationFixture, load: Load) {
  const { schoolId, teacherRunId, tokens } = fixture;
  const { url } = await site.serve();
  const dashboard = `{ school(id: "${schoolId}") { name runs { id title } }
    estimates(runId: "${teacherRunId}", schoolId: "${schoolId}") { totalCount nodes { id unitName estimate lower upper level } } }`;
  const timeDashboard = async () => {
    const startTime = performance.now();
    await sendQuery(url, tokens.principal, dashboard);
    return performance.now() - startTime;
  };
  const timeDashboards = async () => {
    const durations: Promise<number>[] = [];
    while (durations.length < (load.milliseconds ?? LOAD_MILLISECONDS) / DASHBOARD_INTERVAL_MILLISECONDS) {
      // A dashboard that fails counts as one that never loads.
      durations.push(timeDashboard().catch(() => Infinity));
      await sleep(DASHBOARD_INTERVAL_MILLISECONDS);
    }
    return (await Promise.all(durations)).sort((a, b) => a - b);
  };
  let isRunning = true;
  const runHeavyClient = async () => {
    while (isRunning) await load.send(url);
    return [];
  };
  try {
    if (load.needsWarmUp) await load.send(url);
    for (let count = 0; count < WARM_UP_COUNT; count++) await timeDashboard();
    // A heavy client settles first only if its request fails.
    const sorted = await Promise.race([
      timeDashboards(),
      ...Array.from({ length: HEAVY_CLIENT_COUNT }, runHeavyClient),
    ]);
    return { p95: sorted[Math.ceil(0.95 * sorted.length) - 1], maximum: Math.max(...sorted) };
  } finally {
    isRunning = false;
    await site.killAll();
  }
}
