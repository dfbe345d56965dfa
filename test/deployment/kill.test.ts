// Kills the command or its server at a random point of an import, a run or a publication, round after round.
// `npm run soak` does 100 rounds, half on each database. KILL_SEED chooses other ones.
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  countEstimates,
  countEvents,
  waitForJobOutput,
  MODEL_FLAGS,
  publishRun,
  startImport,
  startRun,
} from "../testing/operations.ts";
import { waitUntil } from "../testing/service.ts";
import type { Client, Server, Site } from "../testing/site.ts";
import { createSite, startSharedPostgres, simulateScores } from "./testing/sites.ts";

const ROUNDS = Number(process.env.KILL_ROUNDS ?? 6);
const SEED = Number(process.env.KILL_SEED ?? 1);
const STEPS = ["import", "run", "publish"] as const;
const KILL_TARGETS = ["server", "command"] as const;
/** A little past the usual end, so that some kills follow closely on an acknowledgement. */
const LATEST_KILL = 1.2;

type Step = (typeof STEPS)[number];

const postgres = await startSharedPostgres();
const scores = await simulateScores();

/** The writes that the store acknowledged, which must survive a kill. */
class AcknowledgedState {
  readonly jobs: string[] = [];
  readonly stored: string[] = [];
  readonly published: string[] = [];
  /** The dataset to run on, and the run to publish. */
  readonly target = { import: "", run: "", publish: "" };

  async runThroughServer(admin: Client, step: Step) {
    const id = this.target[step];
    if (step === "publish") return void this.published.push(await publishRun(admin, id).then(() => id));
    const job = await (step === "import" ? startImport(admin, scores) : startRun(admin, id));
    this.jobs.push(job);
    this.stored.push((await waitForJobOutput(admin, job)).id);
  }

  runThroughCommand(site: Site, step: Step) {
    const id = this.target[step];
    const args = { import: ["--scores", scores], run: [id, ...MODEL_FLAGS], publish: [id] }[step];
    const command = site.spawn(step, ...args, "--json");
    const done = command.exited.then(({ status, stdout, stderr }) => {
      expect(status ?? 0, stderr).toBe(0);
      if (stdout) (step === "publish" ? this.published : this.stored).push(JSON.parse(stdout).id);
    });
    return { ...command, done };
  }
}

async function readContents(admin: Client) {
  const { datasets, runs } = await admin.request(`{
    datasets(first: 1000) { nodes { id digest } }
    runs(first: 1000) { nodes { id digest state publication { state } } }
  }`);
  type Run = { id: string; digest: string | null; state: string; publication: { state: string } };
  return { datasets: datasets.nodes as { id: string; digest: string }[], runs: runs.nodes as Run[] };
}

async function measureDuration(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

test.each([
  ["the embedded database", null],
  ["PostgreSQL", postgres.url],
])(
  `${ROUNDS} kills on %s lose nothing that was acknowledged, and show nothing half-done`,
  async (_, serverUrl) => {
    const site = await createSite(serverUrl);
    const acknowledgedState = new AcknowledgedState();
    let server: Server = await site.serve();
    const dataset = await waitForJobOutput(server.admin, startImport(server.admin, scores));
    const reference = await waitForJobOutput(server.admin, startRun(server.admin, dataset.id));
    const estimates = await countEstimates(server.admin, reference.id);
    expect(estimates).toBeGreaterThan(20);
    acknowledgedState.target.run = dataset.id;

    async function checkStore({ admin }: Server) {
      const early = await readContents(admin);
      const ids = [...early.datasets, ...early.runs.filter(({ digest }) => digest)].map(({ id }) => id);
      expect(ids).toEqual(expect.arrayContaining(acknowledgedState.stored));
      for (const { id } of early.runs.slice(0, 2))
        expect([0, estimates]).toContain(await countEstimates(admin, id));

      for (const job of acknowledgedState.jobs.splice(0))
        acknowledgedState.stored.push((await waitForJobOutput(admin, job)).id);
      await waitUntil(
        async () => !/chalkline_jobs\{state="(queued|running)"\} [1-9]/.test(await fetchMetrics()),
      );
      const { datasets, runs } = await readContents(admin);
      for (const { digest } of datasets) expect(digest).toBe(dataset.digest);
      for (const { digest } of runs) expect(digest).toBe(reference.digest);
      expect(await countEstimates(admin, runs[0].id)).toBe(estimates);
      expect(await countEvents(admin, { action: "dataset.imported" })).toBe(datasets.length);
      expect(await countEvents(admin, { action: "run.finished" })).toBe(runs.length);

      const shown = runs.filter(({ publication }) => publication.state !== "DRAFT");
      expect(shown.map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledgedState.published));
      expect(shown.filter(({ publication }) => publication.state === "PUBLISHED")).toHaveLength(
        Math.min(shown.length, 1),
      );
      expect(await countEvents(admin, { action: "run.published" })).toBe(shown.length);
      const { verifyAudit } = await admin.request("mutation { verifyAudit { intact problem } }");
      expect(verifyAudit).toEqual({ intact: true, problem: null });
    }

    const fetchMetrics = async () =>
      (await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${server.token}` } })).text();

    async function prepareStore(step: Step) {
      if (step !== "publish") return;
      const draft = (await readContents(server.admin)).runs.find(
        ({ publication }) => publication.state === "DRAFT",
      );
      acknowledgedState.target.publish = (
        draft ?? (await waitForJobOutput(server.admin, startRun(server.admin, dataset.id)))
      ).id;
    }

    const typicalDurations = { import: 0, run: 0, publish: 0 };
    for (const step of STEPS) {
      await prepareStore(step);
      typicalDurations[step] = await measureDuration(() =>
        acknowledgedState.runThroughServer(server.admin, step),
      );
    }
    await server.stop();
    const startUp = await measureDuration(() => site.getOutput("user", "list"));
    server = await site.serve();

    const killPlan = fc.record({ point: fc.noBias(fc.nat(1000)), sparesTask: fc.boolean() });
    let interruptedCount = 0;
    const killPlans = await fc.sample(killPlan, { seed: SEED, numRuns: ROUNDS });
    for (const [round, { point, sparesTask }] of killPlans.entries()) {
      const [step, victim] = [STEPS[round % STEPS.length], KILL_TARGETS[round % KILL_TARGETS.length]];
      await prepareStore(step);
      const countAcknowledged = () => acknowledgedState.stored.length + acknowledgedState.published.length;
      const before = countAcknowledged();
      if (victim === "command") await server.stop();
      const { pid, kill, exited, done } =
        victim === "command"
          ? acknowledgedState.runThroughCommand(site, step)
          : {
              ...server,
              done: acknowledgedState.runThroughServer(server.admin, step).catch(expectServerStopped),
            };
      const lifetime = typicalDurations[step] + (victim === "command" ? startUp : 0);
      const ended = await Promise.race([exited, sleep((lifetime * LATEST_KILL * point) / 1000)]);
      // Killing the process alone leaves its task running as an orphan.
      if (!ended && sparesTask) process.kill(pid, "SIGKILL");
      else await kill();
      await Promise.all([exited, done]);
      if (countAcknowledged() === before) interruptedCount++;

      server = await site.serve();
      await checkStore(server).catch((cause) => {
        throw new Error(`Round ${round} of seed ${SEED}: the ${victim} was killed in ${step}.`, { cause });
      });
    }
    expect(interruptedCount).toBeGreaterThan(0);
    await server.stop();
    await site.getOutput("audit", "verify");
    console.log(`${interruptedCount} of ${ROUNDS} kills came before the step was acknowledged.`);
  },
  120_000 + ROUNDS * 60_000,
);

function expectServerStopped(error: unknown) {
  expect(error).toMatchObject({ code: "UNAVAILABLE" });
}
