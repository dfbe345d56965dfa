import { ENGINE_VERSION, type LineageStep } from "@chalkline/estimation/internal";
import type { Source } from "@chalkline/intake/internal";
import type { Context } from "../../core/access/context.ts";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Dataset, Run } from "../../platform/database/prisma.ts";
import { loadDataset } from "../datasets/index.ts";
import { loadJob, loadOutcome } from "../runs/index.ts";

const SPEC = "https://openlineage.io/spec";
const CORE = `${SPEC}/2-0-2/OpenLineage.json#/$defs`;
const PRODUCER = `urn:chalkline:${ENGINE_VERSION}`;

/** An input or output of a run, with the digest of its content. */
interface LineageDataset {
  readonly name: string;
  readonly digest?: string;
}

/** One import or run, which becomes its START event and, once it has ended, the event that says how. */
interface LineageRun {
  readonly id: string;
  readonly job: string;
  readonly times: { START: Date } & Partial<Record<"COMPLETE" | "FAIL" | "ABORT", Date>>;
  readonly facets: object;
  readonly inputs: readonly LineageDataset[];
  readonly output: LineageDataset;
}

function buildFacet(name: string, version: string, fields: object): object {
  return {
    _producer: PRODUCER,
    _schemaURL: `${SPEC}/facets/${version}/${name}.json#/$defs/${name}`,
    ...fields,
  };
}

const buildCustomFacet = (fields: object): object => ({
  _producer: PRODUCER,
  _schemaURL: `${CORE}/RunFacet`,
  ...fields,
});
const describeDataset = ({ id, panelDigest }: Dataset): LineageDataset => ({
  name: `datasets/${id}`,
  digest: panelDigest,
});

/** A version lists its parent's files and steps before its own. */
function parseAddedItems<Item>(parentJson: string | undefined, json: string): Item[] {
  return (JSON.parse(json) as Item[]).slice((JSON.parse(parentJson ?? "[]") as Item[]).length);
}

/** One lineage run for `dataset` and for each of its ancestors, oldest first. */
async function buildImportRuns(context: Context, dataset: Dataset | null): Promise<LineageRun[]> {
  if (!dataset) return [];
  const parent = dataset.parentId === null ? null : await loadDataset(context, dataset.parentId);
  const files = parseAddedItems<Source>(parent?.sources, dataset.sources).map(({ name, sha256 }) => ({
    name: `files/${name}`,
    digest: sha256,
  }));
  const lineageRun: LineageRun = {
    id: dataset.id,
    job: files.length > 0 ? "import" : "correct",
    times: { START: dataset.createdAt, COMPLETE: dataset.createdAt },
    facets: {
      chalkline_lineage: buildCustomFacet({
        steps: parseAddedItems<LineageStep>(parent?.lineage, dataset.lineage),
      }),
    },
    inputs: parent ? [describeDataset(parent), ...files] : files,
    output: describeDataset(dataset),
  };
  return [...(await buildImportRuns(context, parent)), lineageRun];
}

async function describeRunResult(context: Context, runId: string): Promise<LineageDataset> {
  return { name: `runs/${runId}`, digest: (await loadOutcome(context, runId))?.digest };
}

async function buildLineageRun(context: Context, run: Run, dataset: Dataset | null): Promise<LineageRun> {
  const [outcome, job] = await Promise.all([loadOutcome(context, run.id), loadJob(context, run.jobId)]);
  const ending = outcome ? "COMPLETE" : job?.state === "failed" ? "FAIL" : "ABORT";
  const endedAt = outcome?.createdAt ?? job?.finishedAt;
  const error = job?.errorMessage && { message: job.errorMessage, programmingLanguage: "TypeScript" };
  const sourceRuns = await Promise.all(run.sourceRunIds.map((id) => describeRunResult(context, id)));
  return {
    id: run.id,
    job: [run.kind, run.name, run.subject ?? []].flat().join("."),
    times: { START: run.createdAt, ...(endedAt && { [ending]: endedAt }) },
    facets: {
      processing_engine: buildFacet("ProcessingEngineRunFacet", "1-1-1", {
        name: "chalkline",
        version: (outcome ?? run).engineVersion,
      }),
      chalkline_settings: buildCustomFacet({ settings: JSON.parse(run.settings) as unknown }),
      chalkline_lineage: buildCustomFacet({ steps: JSON.parse(outcome?.lineage ?? "[]") as unknown }),
      ...(error && { errorMessage: buildFacet("ErrorMessageRunFacet", "1-0-1", error) }),
    },
    inputs: [...(dataset ? [describeDataset(dataset)] : []), ...sourceRuns],
    output: await describeRunResult(context, run.id),
  };
}

function buildRunEvents(namespace: string, { id, job, times, facets, inputs, output }: LineageRun): object[] {
  const toOpenLineageDataset = ({ name, digest }: LineageDataset): object => ({
    namespace,
    name,
    facets: { version: buildFacet("DatasetVersionDatasetFacet", "1-0-1", { datasetVersion: digest }) },
  });
  return Object.entries(times).map(([eventType, eventTime]) => ({
    eventType,
    eventTime,
    producer: PRODUCER,
    schemaURL: `${CORE}/RunEvent`,
    run: { runId: id, ...(eventType !== "START" && { facets }) },
    job: { namespace, name: job },
    inputs: inputs.map(toOpenLineageDataset),
    outputs: eventType === "COMPLETE" ? [toOpenLineageDataset(output)] : [],
  }));
}

/** One OpenLineage run event a line, from the first import to the run's end. */
export const openLineageDownload: Download = {
  path: "runs/:id/openlineage.jsonl",
  open: (request) =>
    serveDownload(request, "run:read", async (context) => {
      const run = await context.scope.getRun(request.params.id);
      const dataset = run.datasetId === null ? null : await loadDataset(context, run.datasetId);
      const namespace = getAuditLog(context.store).signer.verifier.name.replace("/", "://");
      const lineageRuns = [
        ...(await buildImportRuns(context, dataset)),
        await buildLineageRun(context, run, dataset),
      ];
      const body = lineageRuns
        .flatMap((lineageRun) => buildRunEvents(namespace, lineageRun))
        .map((event) => `${JSON.stringify(event)}\n`);
      return { filename: `openlineage-${run.id}.jsonl`, contentType: "application/jsonl", body };
    }),
};
