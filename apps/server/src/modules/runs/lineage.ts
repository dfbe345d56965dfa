import { sourceSchema } from "@chalkline/intake/internal";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { getVisibleSources, lineageStep, loadDataset } from "../datasets/index.ts";
import { loadOutcome } from "./loaders.ts";

const datasetReference = z
  .object({
    id: z.string().describe("The dataset's id."),
    name: z.string().describe("Its name."),
    version: z.int().describe("Its version, counted from 1."),
    digest: z.string().describe("The SHA-256 of its checked rows."),
    importedAt: z.string().describe("When it was stored, in ISO 8601."),
  })
  .meta({ id: "DatasetReference", description: "Which version of which dataset a run read." });

const lineage = z
  .object({
    dataset: datasetReference.nullable().describe("Null for a study that simulates its own data."),
    sources: z.array(sourceSchema).describe("The files that the data came from."),
    importSteps: z.array(lineageStep).describe("From those files to the dataset."),
    runSteps: z
      .array(lineageStep)
      .describe("From the dataset to the results. Empty until the run has finished."),
    steps: z.array(lineageStep).describe("`importSteps`, then `runSteps`."),
  })
  .meta({ id: "Lineage", description: "How a result was produced, back to the source files." });

export const Lineage = createOutputType(lineage);
export type Lineage = z.output<typeof lineage>;

/** Whoever may see a run may see this much of its dataset. */
export async function loadLineage(context: Context, run: Run): Promise<Lineage> {
  const [dataset, outcome] = await Promise.all([
    run.datasetId === null ? null : loadDataset(context, run.datasetId),
    loadOutcome(context, run.id),
  ]);
  const importSteps = parseSteps(dataset?.lineage);
  const runSteps = parseSteps(outcome?.lineage);
  return {
    dataset: dataset && {
      id: dataset.id,
      name: dataset.name,
      version: dataset.version,
      digest: dataset.panelDigest,
      importedAt: dataset.createdAt.toISOString(),
    },
    sources: getVisibleSources(dataset, context.viewer),
    importSteps,
    runSteps,
    steps: [...importSteps, ...runSteps],
  };
}

function parseSteps(json = "[]"): Lineage["steps"] {
  return JSON.parse(json) as Lineage["steps"];
}
