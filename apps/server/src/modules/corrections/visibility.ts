import type { Context } from "../../core/access/context.ts";
import { parseEstimateId } from "../../core/access/estimate-id.ts";
import type { Correction, CorrectionDecision, Estimate, Prisma } from "../../platform/database/prisma.ts";
import { MAX_PAGE_SIZE, type PageSource } from "../../platform/graphql/connection.ts";
import { type CorrectionRequest, readReason, readRequest } from "./details.ts";

export type CorrectionRow = Correction & { readonly decision: CorrectionDecision | null };

export interface VisibleDetails extends CorrectionRequest {
  readonly decisionReason: string | null;
}

const NEWEST_FIRST: Prisma.CorrectionOrderByWithRelationInput[] = [{ time: "desc" }, { id: "asc" }];

function createCorrectionSource(
  { store }: Context,
  where: Prisma.CorrectionWhereInput,
): PageSource<CorrectionRow> {
  return {
    countRows: () => store.db.correction.count({ where }),
    loadRows: (skip, take) =>
      store.db.correction.findMany({ where, include: { decision: true }, orderBy: NEWEST_FIRST, skip, take }),
  };
}

export function queryVisibleCorrections(
  context: Context,
  condition: Prisma.CorrectionWhereInput,
): PageSource<CorrectionRow> {
  return createCorrectionSource(context, { AND: [condition, context.scope.rowPolicy.correctionFilter] });
}

export async function findCorrection(context: Context, id: string): Promise<CorrectionRow> {
  const [correction] = await queryVisibleCorrections(context, { id }).loadRows(0, 1);
  return correction ?? context.scope.throwNotFound("correction");
}

/** Those made on any of the unit's estimates that the viewer may see, in any run on any version of the dataset. */
export async function listUnitCorrections(
  context: Context,
  familyId: string,
  { unitKey }: Estimate,
): Promise<CorrectionRow[]> {
  const versions = await context.store.db.dataset.findMany({ where: { familyId }, select: { id: true } });
  const where = { datasetId: { in: versions.map(({ id }) => id) }, estimateId: { contains: unitKey } };
  const rows = await createCorrectionSource(context, where).loadRows(0, MAX_PAGE_SIZE);
  const estimates = await Promise.all(rows.map((row) => findFlaggedEstimate(context, row)));
  return rows.filter((_, position) => estimates[position]);
}

export async function findFlaggedEstimate(
  { scope }: Context,
  { runId, estimateId }: Correction,
): Promise<Estimate | null> {
  const key = parseEstimateId(estimateId);
  return key && ((await (await scope.selectRunEstimates(runId)).where(key).listRows()).at(0) ?? null);
}

function pseudonymiseDetails(
  { change, reason, decisionReason }: VisibleDetails,
  pseudonym: string,
): VisibleDetails {
  const escaped = change.studentId.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const replaceStudentId = (text: string): string =>
    text.replace(new RegExp(`(?<!\\w)${escaped}(?!\\w)`, "gi"), pseudonym);
  return {
    change: { ...change, studentId: pseudonym },
    reason: replaceStudentId(reason),
    decisionReason: decisionReason && replaceStudentId(decisionReason),
  };
}

/** The change and the reasons, with the student's id redacted. Null if the viewer may not read them. */
export function loadVisibleDetails(
  context: Context,
  correction: CorrectionRow,
): Promise<VisibleDetails | null> {
  const {
    store,
    reads,
    scope: { rowPolicy },
  } = context;
  return context.memoize(correction, async () => {
    if (!rowPolicy.canReadCorrectionDetails(correction)) return null;
    const request = await readRequest(store, correction);
    if (!request) return null;
    reads.recordCorrection(correction.id);
    const decisionReason = correction.decision && (await readReason(store, correction, correction.decision));
    const details = { ...request, decisionReason };
    const studentId = rowPolicy.redactStudentId(request.change.studentId);
    return studentId === request.change.studentId ? details : pseudonymiseDetails(details, studentId);
  });
}
