import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { District } from "../../apps/server/src/testing/district.ts";

const page = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8");
const extractExamples = (language: string) =>
  [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter(([, name]) => name === language)
    .map(([, , code]) => code);

const district = await District.start();
afterAll(() => district.app.close());
const run = await district.runModel("teacher-year");
const researcher = await district.app.signIn({ role: "researcher" });
const stored = await district.app.store.db.estimate.count({ where: { runId: run, rated: true } });

async function runExample(program: string, code: string) {
  const env = { PATH: process.env.PATH, CHALKLINE_URL: district.app.url, TOKEN: researcher.token, RUN: run };
  return (await promisify(execFile)(program, ["-c", code], { env })).stdout;
}

test("the curl example gets a page of estimates", async () => {
  const [curl] = extractExamples("sh").filter((code) => code.startsWith("curl"));
  const node = { unitId: expect.stringMatching(/^T-/), estimate: expect.any(Number), se: expect.any(Number) };
  expect(JSON.parse(await runExample("sh", curl))).toEqual({
    data: { estimates: { totalCount: stored, nodes: [node, node, node] } },
  });
});

test("the Python example gets them all", async () => {
  expect(await runExample("python3", extractExamples("python")[0])).toBe(`${stored} estimates\n`);
});

test("the GraphQL examples list estimates, start a fit and follow it", async () => {
  const [list, start, follow] = extractExamples("graphql");
  expect((await researcher.request(list, { run })).estimates.nodes).toHaveLength(10);
  const { startStudy } = await researcher.request(start, { dataset: district.datasetId });
  await district.app.store.jobs.waitForJob(startStudy.job.id);
  const { job } = await researcher.request(follow, { job: startStudy.job.id });
  expect(job.run.result.mixedModel.fixed).toHaveLength(2);
});
