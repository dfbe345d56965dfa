import { startImport, waitForJobOutput } from "../testing/operations.ts";
import type { Client, Site } from "../testing/site.ts";
import { fillLog } from "./fill-log.ts";

const LOG_ENTRY_COUNT = 100_000;
/** One log entry in this many is a read of the teacher whose views are counted. */
const OWN_READ_INTERVAL = 10;

export type IsolationFixture = Awaited<ReturnType<typeof prepareSite>>;

async function createToken(admin: Client, name: string, access: string): Promise<string> {
  const email = `email: "${name}@example.org"`;
  const response = await admin.request(
    `mutation { addUser(${email}, ${access}) { id } issueToken(${email}) { jwt } }`,
  );
  return response.issueToken.jwt;
}

/** Publishes a release of `scoresPath`, adds a user of each role and fills the log. Leaves no server running. */
export async function prepareSite(site: Site, scoresPath: string) {
  const { admin, token } = await site.serve();
  const dataset = await waitForJobOutput(admin, startImport(admin, scoresPath));
  const models = ["teacher-year", "school-year"].map((model) => ({ model, settings: { subject: "math" } }));
  const { createRelease } = await admin.request(
    `mutation ($plan: JSONObject) { createRelease(datasetId: "${dataset.id}", name: "Benchmark", plan: $plan) { id job { id } } }`,
    { plan: { models } },
  );
  await waitForJobOutput(admin, createRelease.job.id);
  const { publishRelease: release } = await admin.request(
    `mutation { publishRelease(id: "${createRelease.id}") { id runs { id name } } }`,
  );
  const [teacherRunId, schoolRunId] = models.map(
    ({ model }): string => release.runs.find(({ name }: { name: string }) => name === model).id,
  );
  const findEstimate = async (args: string): Promise<{ id: string; unitId: string; schoolIds: string[] }> =>
    (await admin.request(`{ estimates(${args}, first: 1) { nodes { id unitId schoolIds } } }`)).estimates
      .nodes[0];
  const own = await findEstimate(`runId: "${teacherRunId}"`);
  const largest = await findEstimate(
    `runId: "${schoolRunId}", orderBy: [{ field: STUDENTS, direction: DESC }]`,
  );
  const [schoolId] = own.schoolIds;
  const tokens = {
    admin: token,
    principal: await createToken(admin, "principal", `role: PRINCIPAL, schoolIds: ["${schoolId}"]`),
    teacher: await createToken(admin, "teacher", `role: TEACHER, teacherId: "${own.unitId}"`),
    researcher: await createToken(admin, "researcher", "role: RESEARCHER"),
  };
  await site.killAll();
  await fillLog(site, LOG_ENTRY_COUNT, (index) => ({
    action: "data.read",
    fields: ["estimates"],
    runs: [teacherRunId],
    teachers: [index % OWN_READ_INTERVAL === 0 ? own.unitId : `other-${index % 10_000}`],
  }));
  return {
    datasetId: dataset.id,
    releaseId: release.id as string,
    teacherRunId,
    schoolId,
    ownEstimateId: own.id,
    largestEstimateId: largest.id,
    tokens,
  };
}
