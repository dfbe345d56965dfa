import {
  ChalklineError,
  isEarlierVersion,
  isIdentifyingColumn,
  listFormulaAttributes,
  listStudyColumns,
  type Panel,
} from "@chalkline/estimation/internal";
import type { Run } from "../../platform/database/prisma.ts";

/*
 * Rows of a study's result that describe one person: the modes of people, and any term of a kept column
 * that identifies people. The database holds no such row, except in a study of 0.1.0.
 */

type StoredStudy = Pick<Run, "engineVersion" | "settings">;

interface StudySettings extends Readonly<Record<string, unknown>> {
  readonly formula?: string;
  readonly compareWith?: readonly string[];
  readonly modesOf?: readonly string[];
}

const TEXT_LISTS = ["notes", "droppedTerms"];
const TERM_FIELDS = ["term", "otherTerm"];

const parseStudySettings = ({ settings }: Pick<Run, "settings">): StudySettings =>
  JSON.parse(settings) as StudySettings;

export function isLegacyStudy({ engineVersion }: StoredStudy): boolean {
  return isEarlierVersion(engineVersion, "0.2.0");
}

export function hasModes(run: StoredStudy): boolean {
  return (parseStudySettings(run).modesOf?.length ?? 0) > 0;
}

/** Whether the whole result is a column file under the dataset's key, whose address is the result's digest. */
export function hasResultFile(run: StoredStudy): boolean {
  return hasModes(run) && !isLegacyStudy(run);
}

/** The score and teacher attributes that a study's settings name. */
export function listNamedColumns(run: StoredStudy): string[] {
  const settings = parseStudySettings(run);
  const { formula, compareWith = [] } = settings;
  return formula === undefined
    ? listStudyColumns(settings)
    : listFormulaAttributes([formula, ...compareWith]);
}

/** Every string in a run's settings, at any depth. Those that name columns are among them. */
export function listSettingTexts(run: Pick<Run, "settings">): string[] {
  const listTexts = (value: unknown): string[] => {
    if (typeof value === "string") return [value];
    return typeof value === "object" && value !== null ? Object.values(value).flatMap(listTexts) : [];
  };
  return listTexts(parseStudySettings(run));
}

/** As a covariate, an id would name its people in the coefficients, or be solvable from the predictions. */
export function rejectIdentifyingSettings(run: Pick<Run, "settings">, panel: Panel): void {
  // `modesOf` names a formula's groups, whose levels the study leaves unnamed.
  const { modesOf = [] } = parseStudySettings(run);
  const name = listSettingTexts(run)
    .filter((text) => !modesOf.includes(text))
    .find((text) => isIdentifyingColumn(panel, text));
  if (name === undefined) return;
  throw new ChalklineError(
    "INVALID_SETTINGS",
    `Column "${name}" identifies people: most of them have a value of their own. No setting can name it. ` +
      "If it is a measurement, round it or group it into bands.",
  );
}

/** `result` without its unnamed modes, and without any mode, term or note that mentions one of `idColumns`. */
export function removePersonalRows(result: unknown, idColumns: readonly string[]): unknown {
  const mentionsId = (text: unknown): boolean =>
    typeof text === "string" && idColumns.some((name) => text.includes(name));
  const isPersonal = (item: unknown, listName: string): boolean => {
    if (typeof item !== "object" || item === null) return TEXT_LISTS.includes(listName) && mentionsId(item);
    const row = item as Record<string, unknown>;
    if (listName === "modes" && (row.level === null || mentionsId(row.group))) return true;
    return TERM_FIELDS.some((field) => mentionsId(row[field]));
  };
  const visit = (value: unknown, name: string): unknown => {
    if (Array.isArray(value))
      return value.filter((item) => !isPersonal(item, name)).map((item) => visit(item, name));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field, key)]));
  };
  return visit(result, "");
}
