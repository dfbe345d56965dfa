import { ChalklineError } from "../../errors/index.ts";
import { MISSING, type Factor, type Panel } from "../../panel/index.ts";
import type { Term } from "../../regression/index.ts";
import {
  requireAttribute,
  buildAttributeTerms,
  requireFewCategories,
  findUnitYearRows,
} from "../../sample/index.ts";
import type { ScoreGroup } from "../common/score-block.ts";
import type { HlmSettings } from "./settings.ts";

/** The teachers' characteristics, with one value for each class. */
export function buildTeacherTerms(
  { teacherYears }: Panel,
  classes: readonly ScoreGroup[],
  settings: HlmSettings,
): Term[] {
  if (settings.teacherCharacteristics.length === 0) return [];
  if (!teacherYears)
    throw new ChalklineError("INSUFFICIENT_DATA", "The setting teacherCharacteristics needs a teacher file.");
  const rows = findUnitYearRows(
    teacherYears,
    classes.map(({ unit }) => unit),
    classes.map(({ year }) => year),
  );
  const starts = [...new Set([0, ...settings.experienceBands])].sort((a, b) => a - b);
  const names = [...new Set(settings.teacherCharacteristics)];
  const columns = names.map((name) => requireAttribute(teacherYears, name, "teacher"));
  requireFewCategories(names, columns);
  return names.flatMap((name, i) => {
    const column = columns[i];
    const banded = column.kind === "numeric" && name.endsWith("experience") && starts.length > 1;
    return buildAttributeTerms(`teacher ${name}`, banded ? toBands(column.values, starts) : column, rows);
  });
}

function toBands(years: Float64Array, starts: readonly number[]): Factor {
  const labels = starts.map((start, i) => {
    if (i + 1 === starts.length) return `${start}+`;
    return starts[i + 1] === start + 1 ? `${start}` : `${start}-${starts[i + 1] - 1}`;
  });
  const findBand = (value: number): number =>
    Number.isNaN(value) ? MISSING : starts.findLastIndex((start) => start <= Math.max(0, value));
  return { kind: "factor", codes: Int32Array.from(years, findBand), labels };
}
