import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createTestClient } from "../../apps/server/src/testing/app.ts";
import { getCommandOutput, spawnCommand, startCommand } from "../testing/service.ts";

const directory = await mkdtemp(join(tmpdir(), "chalkline-command-"));
afterAll(() => rm(directory, { recursive: true, force: true }));
const getPath = (name: string) => join(directory, name);
const data = ["--data", getPath("store")];
const runChalkline = (...args: string[]) => getCommandOutput([...args, ...data]);
const getFailureOutput = async (...args: string[]) => {
  const { status, stdout, stderr } = await spawnCommand([...args, ...data]).exited;
  expect([status, stdout]).toEqual([1, ""]);
  return stderr;
};

await getCommandOutput(["simulate", "--schools", "4", "--years", "3", "--out", directory]);
const files = ["scores", "roster", "teachers"].flatMap((role) => [
  `--${role}`,
  getPath(`simulated-${role}.csv`),
]);
const dataset = JSON.parse(await runChalkline("import", ...files, "--json"));
const model = ["--model", "teacher-hlm", "--subject", "math"];
const run = JSON.parse(
  await runChalkline("run", dataset.id, ...model, "--json", "--out", getPath("stored.csv")),
);

test("a stored run exports what `estimate` writes", async () => {
  await getCommandOutput(["estimate", ...model, ...files, "--out", getPath("direct")]);
  const selectValues = async (name: string) =>
    (await readFile(getPath(name), "utf8")).split("\n").map((line) => line.split(",").slice(0, 22));
  expect(await selectValues("stored.csv")).toEqual(await selectValues("direct/estimates.csv"));
});

test("the commands work beside a running server, which shows a principal the run once it is published", async () => {
  const server = await startCommand(["serve", "--port", "0", ...data]);
  try {
    const again = JSON.parse(await runChalkline("run", dataset.id, ...model, "--json"));
    expect(again.digest).toBe(run.digest);
    await runChalkline("user", "add", "principal@example.org", "--role", "principal", "--school", "S1");
    const principal = createTestClient(server.url, await runChalkline("token", "principal@example.org"));
    const query = `query ($runId: ID!) { estimates(runId: $runId, schoolId: "S1", first: 1000, after: null) {
      totalCount nodes { id unitId year estimate se } pageInfo { hasNextPage endCursor }
    } }`;
    expect((await principal.raw(query, { runId: run.id })).data).toBeNull();
    await runChalkline("publish", run.id);
    const { estimates } = await principal.request(query, { runId: run.id });
    expect(estimates.totalCount).toBeGreaterThan(3);
    expect(estimates.nodes).toHaveLength(estimates.totalCount);
    expect(await runChalkline("list")).toMatch(
      new RegExp(`${run.id} +teacher-hlm +math +${dataset.id} +published`),
    );

    expect(await runChalkline("run", dataset.id, "--formula", "score ~ prior + (1 | school_id)")).toContain(
      "prior",
    );
    await writeFile(getPath("short.csv"), "student_id,year\n1,2024\n");
    expect(await getFailureOutput("import", "--scores", getPath("short.csv"))).toMatch(/short\.csv.*grade/);
    expect(await getFailureOutput("run", "absent", ...model)).toContain("no such dataset");
    expect(await getFailureOutput("run", dataset.id, "--model", "absent")).toContain("teacher-year");
    expect(await getFailureOutput("publish", "absent")).toContain("no such run");
  } finally {
    await server.stop();
  }
});

test("the demo keeps away from a store in real use", async () => {
  expect(await getFailureOutput("demo", "--port", "0")).toContain("not the demo's");
});
