import { createHash } from "node:crypto";
import {
  toCanonicalJson,
  decodeHexHashes,
  hashLeaf,
  NoteVerifier,
  openCheckpoint,
  verifyConsistency,
  verifyInclusion,
} from "@chalkline/ledger/internal";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { getErrorCodes, District, panel } from "../../testing/district.ts";
import type { TestUser } from "../../testing/app.ts";
import { getAuditLog } from "./log.ts";
import {
  ACCEPT,
  loadCountedStudents,
  pickDisputedEstimate,
  submitCorrection,
  REQUEST,
} from "../../testing/dispute.ts";
import { findAuditProblem, executeWithoutTriggers } from "../../testing/tamper.ts";

let district: District;
let runId: string;
let reviewer: TestUser;

beforeAll(async () => {
  district = await District.start();
  runId = await district.publishModel("teacher-year");
  reviewer = await district.app.signIn({ role: "reviewer" });
});
afterAll(() => district.app.close());

async function loadSignedTree() {
  const { checkpoint } = await reviewer.request("{ checkpoint { signedNote publicKey } }");
  return openCheckpoint(checkpoint.signedNote, NoteVerifier.parse(checkpoint.publicKey), "It");
}

async function exportLog(query = "") {
  return (await (await reviewer.fetch(`/downloads/audit/log.jsonl${query}`)).text()).split("\n").slice(0, -1);
}

it("says who, in what role, what, about whom, when and why, and names no student", async () => {
  const { estimate, students, raise } = await pickDisputedEstimate(district, runId);
  const teacher = await district.app.signIn({ role: "teacher", teacherId: estimate.unitId });
  await submitCorrection(teacher, estimate.id, raise(), `${students[0].studentId} scored more.`);
  const before = Date.now();
  await teacher.fetch("/graphql", {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "chalkline-purpose": `appeal about ${students[0].studentId}`,
    },
    body: JSON.stringify({
      query: `{ estimate(id: "${estimate.id}") { explanation { counted { nodes { studentId } } } } }`,
    }),
  });
  const entry = (await district.listEvents()).at(-1);
  expect(entry).toMatchObject({
    actor: { email: teacher.viewer.email, role: "teacher" },
    purpose: "appeal about #",
    event: {
      action: "data.read",
      teachers: [estimate.unitId],
      students: [{ unitId: estimate.unitId, years: [estimate.year] }],
    },
  });
  expect(Date.parse(entry.time)).toBeGreaterThanOrEqual(before);
  const log = (await exportLog()).join();
  expect(panel.ids.students.filter((id) => log.includes(id))).toEqual([]);
});

it("exports canonical lines from which anyone can rebuild the signed root", async () => {
  const { size, root } = await loadSignedTree();
  const lines = (await exportLog()).slice(0, size);
  expect(lines.map((line) => toCanonicalJson(JSON.parse(line)))).toEqual(lines);
  const sha256 = (prefix: number, ...parts: Buffer[]) =>
    createHash("sha256")
      .update(Buffer.concat([Buffer.of(prefix), ...parts]))
      .digest();
  let level = lines.map((line) => sha256(0, Buffer.from(line)));
  while (level.length > 1)
    level = level.flatMap((hash, i) => (i % 2 ? [] : [level[i + 1] ? sha256(1, hash, level[i + 1]) : hash]));
  expect(level).toEqual([root]);
});

it("proves every entry, and its growth since a checkpoint", async () => {
  const earlier = await loadSignedTree();
  const lines = await exportLog();
  for (let index = 0; index < earlier.size; index++) {
    const { proof } = await reviewer.request(
      `{ proof: inclusionProof(index: ${index}, size: ${earlier.size}) { hashes } }`,
    );
    expect(verifyInclusion(hashLeaf(lines[index]), index, decodeHexHashes(proof.hashes), earlier)).toBe(true);
  }
  const later = await loadSignedTree();
  const { proof } = await reviewer.request(
    `{ proof: consistencyProof(earlierSize: ${earlier.size}, size: ${later.size}) { hashes } }`,
  );
  expect(verifyConsistency(earlier, later, decodeHexHashes(proof.hashes))).toBe(true);
  for (const field of [
    "inclusionProof(index: -1)",
    "inclusionProof(index: 99999)",
    "inclusionProof(index: 0, size: 99999)",
    "consistencyProof(earlierSize: 0)",
  ]) {
    expect(getErrorCodes(await reviewer.raw(`{ ${field} { hashes } }`))).toEqual(["INVALID_INPUT"]);
  }
});

it("filters as a scan of the whole log would, and pages without gaps while it grows", async () => {
  const all = await district.listEvents();
  const to = new Date(Date.parse(all.at(-1).time) + 1).toISOString();
  const filters = [
    [
      { action: "run.published" },
      all.filter(({ event: buildEvent }) => buildEvent.action === "run.published"),
    ],
    [
      { actor: reviewer.viewer.email.toUpperCase() },
      all.filter(({ actor }) => actor?.id === reviewer.viewer.id),
    ],
    [
      { runId },
      all.filter(({ event: buildEvent }) => buildEvent.runId === runId || buildEvent.runs?.includes(runId)),
    ],
    [{ from: all[3].time }, all.filter(({ time }) => time >= all[3].time)],
  ] as const;
  for (const [condition, expected] of filters) {
    const filter = { ...condition, to };
    const found = [];
    for (let after = null, more = true; more;) {
      const query = `query ($filter: AuditFilter, $after: String) {
        page: auditEvents(filter: $filter, first: 7, after: $after) { totalCount nodes { index } pageInfo { hasNextPage endCursor } }
      }`;
      const { page }: Awaited<ReturnType<TestUser["request"]>> = await reviewer.request(query, {
        filter,
        after,
      });
      expect(page.totalCount).toBe(expected.length);
      found.push(...page.nodes);
      ({ hasNextPage: more, endCursor: after } = page.pageInfo);
    }
    expect(expected).not.toEqual([]);
    expect(found.reverse()).toEqual(expected.map(({ index }) => ({ index })));
    expect((await exportLog(`?${new URLSearchParams(filter)}`)).map((line) => JSON.parse(line))).toEqual(
      expected,
    );
  }
  expect((await reviewer.fetch("/downloads/audit/log.jsonl?from=yesterday")).status).toBe(400);
});

it("lists who has seen a teacher's or a student's data", async () => {
  const { estimate, students } = await pickDisputedEstimate(district, runId, "", 20);
  const { estimate: unrelated } = await pickDisputedEstimate(
    district,
    runId,
    `year: ${estimate.year}, grade: ${estimate.grade}`,
    5,
  );
  const [glancer, reader, bystander, exporter] = await Promise.all(
    Array.from({ length: 4 }, (_, i) =>
      district.app.signIn({ role: "admin", email: `admin.${i}@example.org` }),
    ),
  );
  await glancer.request(`{ estimate(id: "${estimate.id}") { estimate } }`);
  await loadCountedStudents(reader, estimate.id);
  await loadCountedStudents(bystander, unrelated.id);
  await (await exporter.fetch(`/downloads/runs/${runId}/bundle.zip`)).arrayBuffer();

  const listViewers = async (client: TestUser, args: string) => {
    const { nodes } = (await client.request(`{ disclosures(first: 1000 ${args}) { nodes { actor } } }`))
      .disclosures;
    return [glancer, reader, bystander, exporter].filter(({ viewer }) =>
      nodes.some(({ actor }: { actor: string }) => actor === viewer.email),
    );
  };
  expect(await listViewers(reviewer, `teacherId: "${estimate.unitId}"`)).toEqual([glancer, reader, exporter]);
  expect(await listViewers(reviewer, `studentId: "${students[0].studentId}"`)).toEqual([reader, exporter]);
  const [{ studentId: pseudonym }] = await loadCountedStudents(reviewer, estimate.id);
  expect(await listViewers(reviewer, `studentId: "${pseudonym}"`)).toEqual([reader, exporter]);
  for (const person of ["studentId", "teacherId"]) {
    expect(getErrorCodes(await reviewer.raw(`{ disclosures(${person}: "nobody") { totalCount } }`))).toEqual([
      "NOT_FOUND",
    ]);
  }

  const teacher = await district.app.signIn({ role: "teacher", teacherId: estimate.unitId });
  expect(await listViewers(teacher, "")).toEqual([glancer, reader, exporter]);
  expect(
    getErrorCodes(await teacher.raw(`{ disclosures(teacherId: "${unrelated.unitId}") { totalCount } }`)),
  ).toEqual(["NOT_FOUND"]);
  expect(
    getErrorCodes(await teacher.raw(`{ disclosures(studentId: "${pseudonym}") { totalCount } }`)),
  ).toEqual(["FORBIDDEN"]);
});

it("stays gapless under 50 writers at once, of whom some roll back", async () => {
  const { store } = district.app;
  const log = getAuditLog(store);
  const { size } = await loadSignedTree();
  const buildEvent = (writer: number) => ({ action: "data.read" as const, fields: [`writer ${writer}`] });
  const write = (writer: number) =>
    writer % 2 === 0
      ? log.record(null, buildEvent(writer))
      : store.transaction(async (tx) => {
          await log.append(tx, null, buildEvent(writer));
          if (writer % 10 === 1) throw new Error("Rolled back.");
        });
  await Promise.all(
    Array.from({ length: 50 }, async (_, writer) => {
      for (let turn = 0; turn < 4; turn++) await write(writer).catch(() => {});
    }),
  );
  const entries = await district.listEvents();
  expect(entries.map(({ index }) => index)).toEqual([...entries.keys()]);
  const written = entries
    .slice(size)
    .filter(({ actor }) => actor === null)
    .map(({ event: buildEvent }) => buildEvent.fields[0]);
  const committed = Array.from({ length: 200 }, (_, i) => i % 50).filter((writer) => writer % 10 !== 1);
  expect(written.sort()).toEqual(committed.map((writer) => `writer ${writer}`).sort());
  expect(await findAuditProblem(reviewer)).toBeNull();
});

describe("while the log cannot be written", () => {
  it("nothing is changed and nothing is shown", async () => {
    const { store, operator } = district.app;
    const draft = await district.runModel("school-year");
    const { estimate, raise } = await pickDisputedEstimate(district, runId);
    const id = await submitCorrection(operator, estimate.id, raise(1));
    const countRows = () =>
      Promise.all(
        [
          store.db.run,
          store.db.dataset,
          store.db.publicationEvent,
          store.db.reviewNote,
          store.db.correction,
          store.db.correctionDecision,
          store.db.retentionEvent,
          store.db.user,
        ].map((table) => (table as typeof store.db.run).count()),
      );
    const before = await countRows();
    const { level } = store.log;
    store.log.level = "silent";
    await executeWithoutTriggers(
      store,
      `ALTER TABLE "AuditEntry" ADD CONSTRAINT broken CHECK (false) NOT VALID`,
    );

    for (const [query, variables] of [
      [`{ estimates(runId: "${runId}") { nodes { estimate } } }`],
      [`mutation { startRunByName(datasetId: "${district.datasetId}", name: "teacher-hlm") { id } }`],
      [`mutation { publishRun(id: "${draft}") { id } }`],
      [`mutation { withdrawRun(id: "${runId}", reason: "Wrong.") { id } }`],
      [`mutation { addNote(runId: "${runId}", text: "Read.") { id } }`],
      [`mutation { holdDataset(id: "${district.datasetId}", reason: "Appeal.") { id } }`],
      [`mutation { addUser(email: "late@example.org", role: ADMIN) { id } }`],
      [REQUEST, { estimateId: estimate.id, change: raise(1) }],
      [ACCEPT, { ids: [id] }],
    ] as [string, object?][]) {
      const response = await operator.raw(query, variables);
      expect([getErrorCodes(response), response.data ?? null], query).toEqual([["UNAVAILABLE"], null]);
    }
    for (const path of [
      `runs/${runId}/bundle.zip`,
      `estimates/${estimate.id}/receipt.json`,
      "audit/log.jsonl",
    ]) {
      expect((await reviewer.fetch(`/downloads/${path}`)).status).toBe(503);
    }

    await executeWithoutTriggers(store, `ALTER TABLE "AuditEntry" DROP CONSTRAINT broken`);
    store.log.level = level;
    expect(await countRows()).toEqual(before);
    expect(await findAuditProblem(reviewer)).toBeNull();
  });
});
