import { afterAll, beforeAll, expect, it } from "vitest";
import { pickDisputedEstimate, publishRun } from "../../testing/dispute.ts";
import { findAuditProblem, executeWithoutTriggers } from "../../testing/tamper.ts";
import { getErrorCodes, District } from "../../testing/district.ts";

let district: District;
beforeAll(async () => void (district = await District.start()));
afterAll(() => district.app.close());

async function loadPublication(id: string) {
  const fields = "state supersededById checks { name passed } history { state reason }";
  return (await district.app.operator.request(`{ run(id: "${id}") { publication { ${fields} } } }`)).run
    .publication;
}

it("takes a run from draft to published, superseded and withdrawn, and never back", async () => {
  const { operator } = district.app;
  const first = await district.runModel("teacher-year");
  const { estimate } = await pickDisputedEstimate(district, first);
  const principal = await district.app.signIn({ role: "principal", schoolIds: estimate.schoolIds });
  const queryAsPrincipal = () =>
    principal.raw(`{ estimate(id: "${estimate.id}") { supersededBy { runId unitId } } }`);
  const withdraw = () =>
    operator.request(`mutation { withdrawRun(id: "${first}", reason: "A wrong file.") { id } }`);
  expect((await loadPublication(first)).state).toBe("DRAFT");
  expect(getErrorCodes(await queryAsPrincipal())).toEqual(["NOT_FOUND"]);
  await expect(withdraw()).rejects.toThrow(/its state is draft/);

  await Promise.all([publishRun(operator, first), publishRun(operator, first)]);
  expect(await loadPublication(first)).toMatchObject({
    history: [{ state: "PUBLISHED" }],
    checks: ["replay", "convergence", "update-direction", "interval-narrowing"].map((name) => ({
      name,
      passed: true,
    })),
  });
  expect((await queryAsPrincipal()).data.estimate.supersededBy).toBeNull();

  await district.publishModel("teacher-year", { subject: "reading" });
  expect((await loadPublication(first)).state).toBe("PUBLISHED");
  const second = await district.publishModel("teacher-year", { subject: "math", minStudents: 8 });
  expect(await loadPublication(first)).toMatchObject({ state: "SUPERSEDED", supersededById: second });
  expect((await queryAsPrincipal()).data.estimate.supersededBy).toEqual({
    runId: second,
    unitId: estimate.unitId,
  });
  await expect(publishRun(operator, first)).rejects.toThrow(/was superseded/);

  await withdraw();
  expect((await loadPublication(first)).history.at(-1)).toEqual({
    state: "WITHDRAWN",
    reason: "A wrong file.",
  });
  expect(getErrorCodes(await queryAsPrincipal())).toEqual(["NOT_FOUND"]);
  await expect(publishRun(operator, first)).rejects.toThrow(/was withdrawn/);
});

it("leaves one of two rival runs published", async () => {
  const rivals = [await district.runModel("teacher-hlm"), await district.runModel("teacher-hlm")];
  await Promise.all(rivals.map((id) => publishRun(district.app.operator, id)));
  const states = await Promise.all(rivals.map(async (id) => (await loadPublication(id)).state));
  expect(states.sort()).toEqual(["PUBLISHED", "SUPERSEDED"]);
});

it("refuses a fit that did not converge, and a study", async () => {
  const { operator } = district.app;
  const id = await district.runModel("teacher-hlm", { subject: "math", maxIterations: 1 });
  await expect(publishRun(operator, id)).rejects.toThrow(/did not converge/);
  await expect(publishRun(operator, await district.runStudy("stability"))).rejects.toThrow(
    /study has no estimates/,
  );
});

it("waits for a reviewer's sign-off once that is required", async () => {
  const { app } = district;
  const id = await district.runModel("school-year");
  const reviewer = await app.signIn({ role: "reviewer" });
  const signOff = `mutation { signOffRun(id: "${id}") { id } }`;
  await app.operator.request("mutation { requireSignOff(required: true) }");
  await reviewer.request(`mutation { addNote(runId: "${id}", text: "Still reading.") { id } }`);
  await expect(publishRun(app.operator, id)).rejects.toThrow(/needs a reviewer's sign-off/);
  expect(getErrorCodes(await app.operator.raw(signOff))).toEqual(["FORBIDDEN"]);

  await reviewer.request(signOff);
  await publishRun(app.operator, id);
  expect((await loadPublication(id)).checks).toContainEqual({ name: "sign-off", passed: true });
  const { run } = await reviewer.request(`{ run(id: "${id}") { notes { text signOff } } }`);
  expect(run.notes).toEqual([
    { text: "Still reading.", signOff: false },
    { text: "Signed off.", signOff: true },
  ]);
  await app.operator.request("mutation { requireSignOff(required: false) }");
});

it("keeps a note on an estimate as typed, and refuses an empty or endless one", async () => {
  const reviewer = await district.app.signIn({ role: "reviewer" });
  const { estimate } = await pickDisputedEstimate(district, await district.runModel("school-year"));
  const add = (text: string) =>
    reviewer.raw(`mutation ($text: String!) { addNote(estimateId: "${estimate.id}", text: $text) { id } }`, {
      text,
    });
  await add("<b>Ünusual</b> '; \ud800");
  for (const text of [" ", "a\0b"]) expect(getErrorCodes(await add(text))).toEqual(["INVALID_INPUT"]);
  expect(getErrorCodes(await add("x".repeat(10_001)))).toEqual(["LIMIT_EXCEEDED"]);
  const { notes } = (await reviewer.request(`{ estimate(id: "${estimate.id}") { notes { text } } }`))
    .estimate;
  expect(notes).toEqual([{ text: "<b>Ünusual</b> '; \ufffd" }]);
  expect(await findAuditProblem(reviewer)).toBeNull();
});

it("refuses a run whose stored estimates do not replay", async () => {
  const id = await district.runModel("school-year", { subject: "reading" });
  await executeWithoutTriggers(
    district.app.store,
    `UPDATE "Estimate" SET raw = raw + 1 WHERE "runId" = '${id}' AND position = 0`,
  );
  await expect(publishRun(district.app.operator, id)).rejects.toThrow(
    /cannot be published. An estimate .* was altered/,
  );
  expect((await loadPublication(id)).state).toBe("DRAFT");
});
