import { ChalklineError } from "../../errors/index.ts";
import type { Column, Panel } from "../../panel/index.ts";
import type { Term } from "../../regression/index.ts";
import { requireAttribute, buildAttributeTerms, findUnitYearRows } from "../../sample/index.ts";
import { getBandEnd, formatBandLabel, findBand, sortDistinct } from "../common/staff.ts";
import type { TenureSettings } from "./schema.ts";

const SERVICE_COLUMNS = ["experience", "district_experience", "school_experience", "tenured"];
const MAX_CATEGORIES = 12;

/** What the teachers file says of each of some teacher-years: experience in bands, and the other credentials. */
export function buildCredentialTerms(
  { teacherYears }: Panel,
  teachers: Int32Array,
  years: Int32Array,
  settings: TenureSettings,
): Term[] {
  if (!teacherYears) {
    if (!settings.credentials?.length) return [];
    throw new ChalklineError("INVALID_SETTINGS", "The setting credentials needs a teachers file.");
  }
  const { attributes } = teacherYears;
  const isCredential = ([name, column]: [string, Column]): boolean =>
    !SERVICE_COLUMNS.includes(name) && (column.kind === "numeric" || column.labels.length <= MAX_CATEGORIES);
  const names = settings.credentials ?? [...attributes].filter(isCredential).map(([name]) => name);
  const columns = new Map(names.map((name) => [name, requireAttribute(teacherYears, name, "teacher")]));
  const experience = attributes.get("experience");
  if (experience?.kind === "numeric")
    columns.set("experience", toBands(experience.values, sortDistinct([0, ...settings.experienceBands])));
  const rows = findUnitYearRows(teacherYears, teachers, years);
  return [...columns].flatMap(([name, column]) => buildAttributeTerms(name, column, rows));
}

function toBands(years: Float64Array, starts: readonly number[]): Column {
  const codes = Int32Array.from(years, (served) => findBand(starts, served));
  return {
    kind: "factor",
    codes,
    labels: starts.map((from, band) => formatBandLabel(from, getBandEnd(starts, band))),
  };
}
