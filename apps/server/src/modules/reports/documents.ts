import type { DocumentKind, PrintedEstimate, PrintedRelease, UnitDocument } from "@chalkline/reports/pdf";
import { hasUnitKind } from "@chalkline/reports/selection";
import type { Level, Span, UnitKind } from "@chalkline/reports/types";
import type { Context } from "../../core/access/context.ts";
import { loadDistrictSchoolIds } from "../../core/access/directory.ts";
import { formatEstimateId } from "../../core/access/estimate-id.ts";
import type { UnitRow } from "../../core/access/row-policy.ts";
import type { Estimate, Prisma } from "../../platform/database/prisma.ts";
import type { ReleaseRow } from "../releases/index.ts";
import { loadReleaseGroups } from "./groups.ts";

export interface ReportSource {
  readonly context: Context;
  readonly release: ReleaseRow;
  readonly printed: PrintedRelease;
}

type LoadedEstimate = PrintedEstimate & Pick<Estimate, "unitKey">;

function toEnumValue<Value extends string>(text: string): Value {
  return text.toUpperCase().replace("-", "_") as Value;
}

/** The results of record in scope of the release's runs for `unitKind`. The caller logs the read. */
async function loadEstimates(
  { context, printed }: ReportSource,
  unitKind: UnitKind,
  buildFilter: (latestYear: number) => Prisma.EstimateWhereInput,
): Promise<LoadedEstimate[]> {
  const estimates: LoadedEstimate[] = [];
  for (const run of printed.runs.filter((candidate) => hasUnitKind(candidate, unitKind))) {
    const selection = (await context.scope.selectEstimates(run.id)).where(buildFilter(run.latestYear));
    for await (const rows of selection.streamBatches())
      for (const row of rows)
        estimates.push({
          ...row,
          id: formatEstimateId(row),
          runId: run.id,
          sourceRunId: row.runId,
          unitKind,
          span: toEnumValue<Span>(row.span),
          level: row.level === null ? null : toEnumValue<Level>(row.level),
        });
  }
  return estimates;
}

/** The latest year's estimates of the `unitKind` units at `schoolIds`. */
function loadMembers(
  source: ReportSource,
  unitKind: UnitKind,
  schoolIds: string[],
): Promise<LoadedEstimate[]> {
  return loadEstimates(source, unitKind, (latestYear) => ({
    schoolIds: { hasSome: schoolIds },
    OR: [{ lastYear: { gte: latestYear } }, { span: "all" }],
  }));
}

/** A document for each of the teachers `unitKeys` who has an estimate in scope. */
export async function loadTeacherDocuments(
  source: ReportSource,
  unitKeys: string[],
): Promise<UnitDocument[]> {
  const rows = await loadEstimates(source, "TEACHER", () => ({ unitKey: { in: unitKeys } }));
  const byKey = Map.groupBy(rows, ({ unitKey }) => unitKey);
  return unitKeys.flatMap((unitKey) => {
    const estimates = byKey.get(unitKey);
    if (!estimates) return [];
    const [{ unitId, unitName }] = estimates;
    return { kind: "teacher", unitId, unitName, estimates, memberEstimates: [], groups: [] };
  });
}

/** The document of a district or school that is in scope, or null if the release has no estimate for it. */
export async function loadUnitDocument(
  source: ReportSource,
  kind: Exclude<DocumentKind, "teacher">,
  { key, unitId, name }: UnitRow,
): Promise<UnitDocument | null> {
  const { context, release } = source;
  const heading = { kind, unitId, unitName: name };
  if (kind === "staff") {
    const memberEstimates = await loadMembers(source, "TEACHER", [unitId]);
    return memberEstimates.length === 0 ? null : { ...heading, estimates: [], memberEstimates, groups: [] };
  }
  const estimates = await loadEstimates(source, toEnumValue<UnitKind>(kind), () => ({ unitKey: key }));
  const memberEstimates =
    kind === "district"
      ? await loadMembers(source, "SCHOOL", (await loadDistrictSchoolIds(context, unitId)) ?? [])
      : [];
  if (estimates.length + memberEstimates.length === 0) return null;
  const groups = (await loadReleaseGroups(context, release)).get(`${kind} ${unitId}`) ?? [];
  return { ...heading, estimates, memberEstimates, groups };
}
