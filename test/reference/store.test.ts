import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { loadAllEstimates, getErrorCodes } from "../../apps/server/src/testing/district.ts";
import { createTestClient } from "../../apps/server/src/testing/app.ts";
import { getCommandOutput, startCommand } from "../testing/service.ts";

const getSharedPath = (name: string) => join(import.meta.dirname, "../../../shared", name);
const [SCORES, ROSTER] = ["scores", "roster"].map((role) => getSharedPath(`data/state-${role}.csv.gz`));
const [SCHOOL, OTHER_SCHOOL] = ["1851", "4318"];

function parseRows(text: Buffer) {
  const [header, ...lines] = text
    .toString()
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(header.map((name, i) => [name, cells[i]])));
}

const directory = await mkdtemp(join(tmpdir(), "chalkline-reference-"));
const server = await startCommand(["serve", "--port", "0", "--data", directory]);
afterAll(() => server.stop().then(() => rm(directory, { recursive: true })));
const runChalkline = (...args: string[]) => getCommandOutput([...args, "--data", directory]);

async function signIn(role: string, ...args: string[]) {
  await runChalkline("user", "add", `${role}@example.org`, "--role", role, ...args);
  return createTestClient(server.url, await runChalkline("token", `${role}@example.org`));
}

const dataset = JSON.parse(await runChalkline("import", "--scores", SCORES, "--roster", ROSTER, "--json"));
const run = JSON.parse(
  await runChalkline("run", dataset.id, "--model", "teacher-hlm", "--subject", "math", "--json"),
);
await runChalkline("publish", run.id);
const listEstimates = async (client: Awaited<ReturnType<typeof signIn>>) =>
  loadAllEstimates(client, `runId: "${run.id}"`, "id unitId lastYear estimate se");
const everyone = await listEstimates(await signIn("reviewer"));

test("the stored estimates of the state's files are lme4's", () => {
  const expected = parseRows(readFileSync(getSharedPath("reference/teacher-hlm-state.csv")));
  expect(Object.fromEntries(everyone.map(({ unitId, estimate, se }) => [unitId, [estimate, se]]))).toEqual(
    Object.fromEntries(
      expected.map((row) => [row.unit_id, [row.estimate, row.se].map((x) => expect.closeTo(+x, 4))]),
    ),
  );
});

test("a principal sees those who taught in their school, and nothing of another", async () => {
  const getRowKey = ({ ID, YEAR, CONTENT_AREA }: Record<string, string>) => `${ID} ${YEAR} ${CONTENT_AREA}`;
  const [scores, roster] = [SCORES, ROSTER].map((path) => parseRows(gunzipSync(readFileSync(path))));
  const atSchool = new Set(scores.filter((row) => row.SCHOOL_NUMBER === SCHOOL).map(getRowKey));
  const taught = new Set(
    roster
      .filter((row) => atSchool.has(getRowKey(row)))
      .map((row) => `${row.INSTRUCTOR_NUMBER} ${row.YEAR.slice(5)}`),
  );
  const isInScope = ({ unitId, lastYear }: (typeof everyone)[number]) => taught.has(`${unitId} ${lastYear}`);

  const principal = await signIn("principal", "--school", SCHOOL);
  const visible = await listEstimates(principal);
  expect(visible.length).toBeGreaterThan(3);
  expect(visible).toEqual(everyone.filter(isInScope));
  for (const query of [
    `estimates(runId: "${run.id}", schoolId: "${OTHER_SCHOOL}") { totalCount }`,
    `school(id: "${OTHER_SCHOOL}") { name }`,
    `estimate(id: "${everyone.find((row) => !isInScope(row)).id}") { estimate }`,
  ]) {
    expect(getErrorCodes(await principal.raw(`{ ${query} }`))).toEqual(["NOT_FOUND"]);
    expect(getErrorCodes(await createTestClient(server.url, null).raw(`{ ${query} }`))).toEqual([
      "UNAUTHENTICATED",
    ]);
  }
});
