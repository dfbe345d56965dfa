import { simulateDistrict } from "@chalkline/estimation/internal";
import { startTestApp, type TestApp, type TestClient } from "./app.ts";
import { importSimulated } from "../app/demo/seed-dataset.ts";

// Many transfers, so that plenty of teachers have years at more than one school.
export const SIMULATION = {
  schools: 12,
  districts: 3,
  districtVariance: 0,
  years: 4,
  transfers: 0.3,
  seed: 7,
};

export const { panel } = simulateDistrict(SIMULATION);

type Client = Pick<TestClient, "request">;

export async function waitForJob(client: Client, jobId: string, fields = "") {
  const query = `query ($jobId: ID!) { job(id: $jobId, waitSeconds: 30) { state errorCode errorMessage ${fields} } }`;
  for (;;) {
    const { job } = await client.request(query, { jobId });
    if (!["QUEUED", "RUNNING"].includes(job.state)) return job;
  }
}

/** A server that holds a small simulated district. */
export class District {
  constructor(
    readonly app: TestApp,
    readonly datasetId: string,
  ) {}

  static async start(simulation: Parameters<typeof simulateDistrict>[0] = SIMULATION) {
    const app = await startTestApp();
    return new District(app, await importSimulated(app.store, simulation));
  }

  async runModel(name: string, settings: object = { subject: "math" }): Promise<string> {
    const { run } = await this.app.operator.request(
      `mutation ($datasetId: ID!, $name: String!, $settings: JSONObject) {
        run: startRunByName(datasetId: $datasetId, name: $name, settings: $settings) { id job { id } }
      }`,
      { datasetId: this.datasetId, name, settings },
    );
    return this.waitForRun(run);
  }

  async runStudy(name: string, settings: object = {}, runIds: string[] = []): Promise<string> {
    const { run } = await this.app.operator.request(
      `mutation ($datasetId: ID, $name: String!, $settings: JSONObject, $runIds: [ID!]) {
        run: startStudyByName(datasetId: $datasetId, name: $name, settings: $settings, runIds: $runIds) { id job { id } }
      }`,
      { datasetId: this.datasetId, name, settings, runIds },
    );
    return this.waitForRun(run);
  }

  async publishModel(name: string, settings?: object): Promise<string> {
    const id = await this.runModel(name, settings);
    await this.app.operator.request("mutation ($id: ID!) { publishRun(id: $id) { id } }", { id });
    return id;
  }

  /** The events of the log, oldest first. */
  async listEvents() {
    const entries = await this.app.store.db.auditEntry.findMany({ orderBy: { index: "asc" } });
    return entries.map(({ body }) => JSON.parse(body));
  }

  async getLastEvent(action?: string) {
    const where = action === undefined ? {} : { action };
    const { body } = await this.app.store.db.auditEntry.findFirstOrThrow({
      where,
      orderBy: { index: "desc" },
    });
    return JSON.parse(body);
  }

  private async waitForRun(run: { id: string; job: { id: string } }) {
    const { state, errorMessage } = await waitForJob(this.app.operator, run.job.id);
    if (state !== "SUCCEEDED") throw new Error(errorMessage);
    return run.id;
  }
}

export function getErrorCodes(response: { errors?: readonly { extensions: { code: string } }[] }) {
  return [...new Set(response.errors?.map(({ extensions }) => extensions.code))];
}

/** Every node of `estimates`, page by page. */
export async function loadAllEstimates(client: Client, args: string, fields: string, first = 1000) {
  const nodes = [];
  for (let after = null, more = true; more;) {
    const {
      estimates,
    }: { estimates: { nodes: object[]; pageInfo: { hasNextPage: boolean; endCursor: string } } } =
      await client.request(
        `query ($after: String) {
          estimates(${args}, first: ${first}, after: $after) { nodes { ${fields} } pageInfo { hasNextPage endCursor } }
        }`,
        { after },
      );
    nodes.push(...estimates.nodes);
    ({ hasNextPage: more, endCursor: after } = estimates.pageInfo);
  }
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests read responses without declaring their types
  return nodes as any[];
}
