import { ChalklineError } from "@chalkline/estimation/internal";
import type { OutputFormat } from "@chalkline/intake/internal";
import { MIN_GROUP_SIZE } from "@chalkline/reports/suppression";
import type { Context } from "../../core/access/context.ts";
import { findRecordRunId } from "../../core/access/published-runs.ts";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { isSimulated } from "../datasets/index.ts";
import { getRelease, listReleaseRuns, type ReleaseRow } from "../releases/index.ts";
import type { PublicRun } from "./public-table.ts";
import { streamTable } from "./stream-table.ts";

/** Composites, multi-year ratings and other models rest on the same students, so they would undo the suppression. */
const PUBLIC_MODELS = ["district-year", "school-year"];

function parseMinStudents(text: string | null): number {
  const value = Number(text ?? MIN_GROUP_SIZE);
  if (Number.isSafeInteger(value) && value >= 1) return value;
  throw new ChalklineError("INVALID_INPUT", "minStudents must be a whole number of at least 1.");
}

export async function listPublicRuns(context: Context, release: ReleaseRow): Promise<Run[]> {
  return (await listReleaseRuns(context, release)).filter(({ name }) => PUBLIC_MODELS.includes(name));
}

/** The run's results of record, which include any amendments. */
export async function loadPublicRun({ scope, store, reads }: Context, run: Run): Promise<PublicRun> {
  const estimates: PublicRun["estimates"][number][] = [];
  const recordRunIds = new Map<string, string>();
  const publishedRuns = await scope.listPublishedRuns();
  for await (const rows of (await scope.selectEstimates(run.id))
    .where({ rated: true, span: "year" })
    .streamBatches())
    for (const { unitKind, unitId, unitKey, schoolIds, year, grade, students, estimate, se } of rows) {
      estimates.push({ unitKind, unitId, schoolIds, year: year ?? 0, grade, students, estimate, se });
      if (unitKind === "school")
        recordRunIds.getOrInsertComputed(unitId, () => findRecordRunId(publishedRuns, run.id, unitKey));
    }
  reads.recordWholeRun(run.id);
  const growth = await store.db.schoolGrowth.findMany({
    where: { runId: { in: [...new Set(recordRunIds.values())] } },
    orderBy: { schoolId: "asc" },
  });
  return {
    subject: run.subject ?? "",
    estimates,
    schoolGrowth: growth.filter(({ runId, schoolId }) => recordRunIds.get(schoolId) === runId),
  };
}

export function createPublicFileDownload(format: OutputFormat): Download {
  return {
    path: `releases/:id/public.${format}`,
    open: (request) =>
      serveDownload(request, "run:publish", async (context) => {
        const minStudents = parseMinStudents(request.query.get("minStudents"));
        const release = await getRelease(context, request.params.id);
        const runs = await listPublicRuns(context, release);
        if (runs.length === 0)
          throw new ChalklineError(
            "NOT_FOUND",
            `The release has no finished run of ${PUBLIC_MODELS.join(" or ")}.`,
          );
        const publicRuns: PublicRun[] = [];
        for (const run of runs) publicRuns.push(await loadPublicRun(context, run));
        const prefix = (await isSimulated(context, runs[0])) ? "simulated " : "";
        return streamTable(
          { kind: "public", runs: publicRuns, minStudents },
          format,
          `${prefix}public ${release.name}`,
        );
      }),
  };
}
