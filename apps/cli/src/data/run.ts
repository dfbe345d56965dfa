import assert from "node:assert";
import { graphql, type ResultOf } from "@chalkline/api-client";
import { ChalklineError, hasRandomTerms, findStudy } from "@chalkline/estimation/internal";
import { readSettingsFile } from "../files/settings-file.ts";
import { formatTables } from "../output/format-tables.ts";
import { printJson } from "../output/print.ts";
import { executeOperation, type StoreClient, withStoreClient } from "../store/client.ts";
import { downloadJson } from "../store/downloads.ts";
import type { StoreFlags } from "../store/options.ts";
import { JOB_PROGRESS, waitForJob } from "../store/wait-for-job.ts";

export interface RunFlags extends StoreFlags {
  readonly model?: string;
  readonly study?: string;
  readonly formula?: string;
  readonly of?: string[];
  readonly subject?: string;
  readonly settings?: string;
  readonly out?: string;
  readonly json?: boolean;
}

const START_MODEL = graphql(`
  mutation StartRun($datasetId: ID!, $name: String!, $settings: JSONObject) {
    run: startRunByName(datasetId: $datasetId, name: $name, settings: $settings) {
      job {
        id
      }
    }
  }
`);

const START_STUDY = graphql(`
  mutation StartStudy($datasetId: ID, $runIds: [ID!], $name: String!, $settings: JSONObject) {
    run: startStudyByName(datasetId: $datasetId, runIds: $runIds, name: $name, settings: $settings) {
      job {
        id
      }
    }
  }
`);

const RUN_JOB = graphql(
  `
    query RunJob($id: ID!, $waitSeconds: Float!) {
      job(id: $id, waitSeconds: $waitSeconds) {
        ...JobProgress
        run {
          id
          digest
          downloadPath
          dataset {
            quality {
              warnings
            }
          }
          rows {
            read
            used
          }
          summary {
            converged
            labels
            notes
          }
        }
      }
    }
  `,
  [JOB_PROGRESS],
);

type FinishedRun = NonNullable<NonNullable<ResultOf<typeof RUN_JOB>["job"]>["run"]>;

function chooseFormulaStudy(formula: string): string {
  return hasRandomTerms(formula) ? "mixed-model" : "regression";
}

export async function runOnDataset(datasetId: string | undefined, flags: RunFlags): Promise<void> {
  const { model, study, formula, subject } = flags;
  const name = model ?? study ?? (formula === undefined ? undefined : chooseFormulaStudy(formula));
  if (name === undefined) throw new ChalklineError("INVALID_INPUT", "Give --model, --study or --formula.");
  if (model !== undefined && datasetId === undefined) {
    throw new ChalklineError("INVALID_INPUT", "Give the id of the dataset to fit, as `import` printed it.");
  }
  const settings = {
    ...(await readSettingsFile(flags.settings)),
    ...(subject !== undefined && { subject }),
    ...(formula !== undefined && { formula }),
  };

  const work = async (client: StoreClient): Promise<void> => {
    const {
      run: { job },
    } = await (model !== undefined && datasetId !== undefined
      ? executeOperation(client, START_MODEL, { datasetId, name, settings })
      : executeOperation(client, START_STUDY, { datasetId, name, runIds: flags.of, settings }));
    assert(job, "The new run has no job");
    const { run } = await waitForJob(client, RUN_JOB, job.id);
    assert(run, `Job ${job.id} succeeded without a run`);
    await printRun(client, name, run, flags);
    if (flags.out !== undefined) await client.download(run.downloadPath, flags.out);
  };
  await withStoreClient(flags, work, { create: datasetId === undefined });
}

async function printRun(
  client: StoreClient,
  name: string,
  { id, digest, dataset, rows, summary }: FinishedRun,
  { json }: RunFlags,
): Promise<void> {
  for (const warning of dataset?.quality?.warnings ?? []) console.error(`warning: ${warning}`);
  if (summary?.converged === false)
    console.error("warning: The fit did not converge, so it cannot be published.");
  for (const note of [...(summary?.labels ?? []), ...(summary?.notes ?? [])]) console.error(`note: ${note}`);
  const result = rows
    ? undefined
    : await downloadJson<Record<string, unknown>>(client, `runs/${id}/result.json`);
  if (json) return printJson({ id, digest, result });
  if (result) console.log(`${formatTables(findStudy(name).tables(result))}\n`);
  if (rows) console.log(`Used ${rows.used} of ${rows.read} score rows.`);
  console.log(`Stored as run ${id}, with digest ${digest}`);
}
