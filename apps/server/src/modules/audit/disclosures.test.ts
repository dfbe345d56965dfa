import { afterAll, expect, test } from "vitest";
import { District, getErrorCodes, loadAllEstimates } from "../../testing/district.ts";

const district = await District.start();
const { app, datasetId } = district;
afterAll(() => app.close());
const runId = await district.publishModel("teacher-year");
const [{ id, unitId }] = await loadAllEstimates(
  app.operator,
  `runId: "${runId}", filter: { minEstimate: -9 }`,
  "id unitId",
);
const reviewer = await app.signIn({ role: "reviewer" });

test("a teacher's record has one row for each viewing, which says what was seen", async () => {
  const [searcher, reader, downloader] = await Promise.all(
    [1, 2, 3].map(() => app.signIn({ role: "admin" })),
  );
  await searcher.request(`{ teachers(search: "${unitId}") { nodes { name } } }`);
  await reader.request(`{ estimate(id: "${id}") { estimate } }`);
  await reader.request(`{ estimate(id: "${id}") { explanation { counted { nodes { studentId } } } } }`);
  await (await downloader.fetch(`/downloads/datasets/${datasetId}/set-aside.csv`)).text();
  const { disclosures } = await reviewer.request(
    `{ disclosures(teacherId: "${unitId}", grouped: true, first: 3) { nodes { actor seen } } }`,
  );
  expect(disclosures.nodes).toEqual([
    { actor: downloader.viewer.email, seen: [expect.stringContaining("set aside")] },
    { actor: reader.viewer.email, seen: ["results", "students' scores"] },
    { actor: searcher.viewer.email, seen: [expect.stringContaining("search")] },
  ]);
});

test.each(["action", "actor", "teacherId", "schoolId", "runId", "datasetId"])(
  "an unknown %s is an error",
  async (name) => {
    const response = await reviewer.raw(`{ auditEvents(filter: { ${name}: "absent" }) { totalCount } }`);
    expect(getErrorCodes(response)).toEqual(["NOT_FOUND"]);
    expect((await reviewer.fetch(`/downloads/audit/log.jsonl?${name}=absent`)).status).toBe(404);
  },
);

const VERIFY =
  "mutation ($text: String) { verifyAudit(checkpoint: $text) { intact checkpoint { size rootHash } } }";

test("a checkpoint that lost its line breaks matches, and the log says which it was", async () => {
  const { signedNote, ...checkpoint } = (
    await reviewer.request("{ checkpoint { signedNote size rootHash } }")
  ).checkpoint;
  for (const text of [signedNote.replace("\n\n", "\n"), `\ufeff${signedNote.replaceAll("\n", " ")}`]) {
    expect((await reviewer.request(VERIFY, { text })).verifyAudit).toEqual({ intact: true, checkpoint });
    expect((await district.getLastEvent("log.verified")).event).toMatchObject({ intact: true, checkpoint });
  }
});

test("a truncated checkpoint is invalid input, and no failed verification is logged", async () => {
  const { signedNote } = (await reviewer.request("{ checkpoint { signedNote } }")).checkpoint;
  const countVerifications = () => app.store.db.auditEntry.count({ where: { action: "log.verified" } });
  const countBefore = await countVerifications();
  for (const text of ["", signedNote.slice(0, -20), signedNote.split("\n\n")[0]])
    expect(getErrorCodes(await reviewer.raw(VERIFY, { text }))).toEqual(["INVALID_INPUT"]);
  expect(await countVerifications()).toBe(countBefore);
});
