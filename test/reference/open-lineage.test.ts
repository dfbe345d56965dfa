import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { afterAll, beforeAll, expect, it } from "vitest";
import {
  acceptAndWait,
  pickDisputedEstimate,
  submitCorrection,
} from "../../apps/server/src/testing/dispute.ts";
import { District } from "../../apps/server/src/testing/district.ts";

const schema = readFileSync(
  new URL("../../../shared/vectors/openlineage.schema.json", import.meta.url),
  "utf8",
);
const validator = new Validator(JSON.parse(schema), { defaultDraft: "2020-12" });

let district: District;
beforeAll(async () => void (district = await District.start()));
afterAll(() => district.app.close());

async function fetchValidEvents(runId: string) {
  const researcher = await district.app.signIn({ role: "researcher" });
  const { run } = await researcher.request(`{ run(id: "${runId}") { openLineagePath } }`);
  const lines = (await (await researcher.fetch(run.openLineagePath)).text()).trim().split("\n");
  const events = lines.map((line) => JSON.parse(line));
  for (const event of events) expect(validator.validate(event)).toMatchObject({ valid: true });
  return events;
}

const summariseEvents = (events: { eventType: string; job: { name: string } }[]) =>
  events.map(({ eventType, job }) => `${job.name} ${eventType}`);

it("leads from the files through a correction to a model's results", async () => {
  const { operator } = district.app;
  const { estimate, raise } = await pickDisputedEstimate(district, await district.runModel("teacher-year"));
  const { runIds } = await acceptAndWait(operator, [await submitCorrection(operator, estimate.id, raise())]);
  const events = await fetchValidEvents(runIds[0]);
  expect(summariseEvents(events)).toEqual(
    ["import", "correct", "model.teacher-year.math"].flatMap((job) => [`${job} START`, `${job} COMPLETE`]),
  );
  expect(events[1].inputs.map(({ name }: { name: string }) => name)).toContain("files/simulated-scores.csv");
  expect(events[3].inputs).toEqual(events[1].outputs);
  expect(events[5].inputs).toEqual(events[3].outputs);
  const { run } = await operator.request(`{ run(id: "${runIds[0]}") { digest } }`);
  expect(events[5].outputs[0].facets.version.datasetVersion).toBe(run.digest);
  expect(validator.validate({ ...events[5], run: { runId: "not a UUID" } }).valid).toBe(false);
});

it("describes a study with the runs that it read", async () => {
  const runId = await district.runModel("teacher-year");
  const events = await fetchValidEvents(await district.runStudy("stability", {}, [runId]));
  expect(events.at(-1).inputs.at(-1).name).toBe(`runs/${runId}`);
});

it("describes a run that failed", async () => {
  await expect(district.runModel("teacher-year", { subject: "science" })).rejects.toThrow(/science/);
  const { id } = await district.app.store.db.run.findFirstOrThrow({ where: { subject: "science" } });
  expect((await fetchValidEvents(id)).at(-1)).toMatchObject({
    eventType: "FAIL",
    outputs: [],
    run: { facets: { errorMessage: { message: expect.stringMatching(/science/) } } },
  });
});
