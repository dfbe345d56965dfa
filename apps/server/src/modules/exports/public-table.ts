import { buildOutputTable, type OutputTable } from "@chalkline/intake/internal";
import {
  GRADE_DIMENSION,
  type ReportCell,
  selectSuppressedCells,
  TOTAL_DIMENSION,
} from "@chalkline/reports/suppression";
import type { Estimate, SchoolGrowth } from "../../platform/database/prisma.ts";
import { poolGroups } from "../estimates/worker-api.ts";
import { type SchoolGroup, unpackGroups } from "../runs/worker-api.ts";

type PublicEstimate = Pick<
  Estimate,
  "unitKind" | "unitId" | "schoolIds" | "grade" | "students" | "estimate" | "se"
> & { readonly year: number };

export interface PublicRun {
  readonly subject: string;
  readonly estimates: readonly PublicEstimate[];
  readonly schoolGrowth: readonly SchoolGrowth[];
}

export interface PublicSource {
  readonly kind: "public";
  readonly runs: readonly PublicRun[];
  readonly minStudents: number;
}

interface PublicCell extends ReportCell, Pick<PublicEstimate, "year" | "grade" | "estimate" | "se"> {
  readonly achievement?: number | null;
}

export function buildPublicTable({ runs, minStudents }: PublicSource): OutputTable {
  const rows = [...Map.groupBy(runs, ({ subject }) => subject)].flatMap(([subject, subjectRuns]) =>
    [...Map.groupBy(listPublicCells(subjectRuns), ({ year }) => year).values()].flatMap((cells) => {
      const suppressed = selectSuppressedCells(cells, minStudents);
      return cells.map((cell) => ({ subject, cell, values: suppressed.has(cell) ? null : cell }));
    }),
  );
  return buildOutputTable(rows, {
    unit_kind: ({ cell }) => cell.unitKind,
    unit_id: ({ cell }) => cell.unitId,
    subject: ({ subject }) => subject,
    year: ({ cell }) => cell.year,
    grade: ({ cell }) => cell.grade,
    group: ({ cell: { dimension, group } }) =>
      [TOTAL_DIMENSION, GRADE_DIMENSION].includes(dimension) ? "all" : `${dimension}: ${group}`,
    students: ({ values }) => values?.students,
    estimate: ({ values }) => values?.estimate,
    se: ({ values }) => values?.se,
  });
}

/** One subject's estimates by grade, then growth by student group, which for a district pools its schools'. */
export function listPublicCells(runs: readonly PublicRun[]): PublicCell[] {
  const estimates = runs.flatMap((run) => run.estimates);
  const getKey = (...parts: unknown[]): string => JSON.stringify(parts);
  const districtBySchoolYear = new Map(
    estimates
      .filter(({ unitKind }) => unitKind === "district")
      .flatMap(({ unitId, schoolIds, year }) =>
        schoolIds.map((schoolId) => [getKey(schoolId, year), unitId]),
      ),
  );
  const getParentId = (unitKind: string, unitId: string, year: number): string | undefined =>
    unitKind === "school" ? districtBySchoolYear.get(getKey(unitId, year)) : undefined;
  // The estimate of a test without a grade is already the unit's total.
  const ungraded = new Set(
    estimates
      .filter(({ grade }) => grade === null)
      .map(({ unitKind, unitId, year }) => getKey(unitKind, unitId, year)),
  );
  const toGroupCells = (unitKind: string, unitId: string, groups: readonly SchoolGroup[]): PublicCell[] =>
    groups
      .filter(
        ({ dimension, year }) =>
          dimension !== TOTAL_DIMENSION || !ungraded.has(getKey(unitKind, unitId, year)),
      )
      .map(({ year, dimension, group, students, growth, se, achievement }) => ({
        unitKind,
        unitId,
        parentId: getParentId(unitKind, unitId, year),
        year,
        grade: null,
        dimension,
        group,
        students,
        estimate: growth,
        se,
        achievement,
      }));

  const groupsByDistrict = new Map<string, SchoolGroup[]>();
  const schoolCells = runs
    .flatMap((run) => run.schoolGrowth)
    .flatMap(({ schoolId, groups: packed }) => {
      const groups = unpackGroups(packed);
      for (const group of groups) {
        const districtId = getParentId("school", schoolId, group.year);
        if (districtId !== undefined) groupsByDistrict.getOrInsert(districtId, []).push(group);
      }
      return toGroupCells("school", schoolId, groups);
    });
  return [
    ...estimates.map((row) => ({
      ...row,
      parentId: getParentId(row.unitKind, row.unitId, row.year),
      dimension: row.grade === null ? TOTAL_DIMENSION : GRADE_DIMENSION,
      group: String(row.grade ?? TOTAL_DIMENSION),
    })),
    ...[...groupsByDistrict].flatMap(([districtId, groups]) =>
      toGroupCells("district", districtId, poolGroups(groups)),
    ),
    ...schoolCells,
  ];
}
