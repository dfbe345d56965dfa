import * as z from "zod";

type Settings = Readonly<Record<string, unknown>>;

/** A model or a study. */
interface RegistryEntry {
  readonly name: string;
  readonly settings: z.ZodObject;
}

interface AddedSetting {
  /** The engine version that added the setting. */
  readonly since: string;
  readonly name: string;
  /** The value that gives the behaviour of earlier versions. */
  readonly legacyValue: unknown;
  /** The models and studies that gained it. If omitted, all that have it. */
  readonly entries?: readonly string[];
}

/** Every setting that a released model or study gained later. */
const ADDED_SETTINGS: readonly AddedSetting[] = [
  { since: "0.2.0", name: "levelBasis", legacyValue: "raw" },
  { since: "0.2.0", name: "estimateTestError", legacyValue: false },
  { since: "0.2.0", name: "testReliabilities", legacyValue: [] },
  {
    since: "0.2.0",
    name: "correctTestError",
    legacyValue: false,
    entries: ["school-cohort", "teacher-drift", "bias"],
  },
  { since: "0.2.0", name: "weights", legacyValue: null },
  { since: "0.2.0", name: "correctRegressions", legacyValue: false },
  { since: "0.2.0", name: "compareStateModels", legacyValue: false },
  { since: "0.2.0", name: "compareCorrection", legacyValue: false },
  { since: "0.2.0", name: "detectScoreTracking", legacyValue: false },
  { since: "0.2.0", name: "priorScores", legacyValue: "previous-year" },
  { since: "0.2.0", name: "windowYears", legacyValue: null },
  { since: "0.2.0", name: "listOmittedSubjects", legacyValue: false },
];

const versionOrder = new Intl.Collator("en", { numeric: true });

export function isEarlierVersion(version: string, otherVersion: string): boolean {
  return versionOrder.compare(version, otherVersion) < 0;
}

function listAddedSettings({ name: entryName, settings }: RegistryEntry): AddedSetting[] {
  return ADDED_SETTINGS.filter(
    ({ name, entries }) => name in settings.shape && (entries?.includes(entryName) ?? true),
  );
}

const toLegacySettings = (added: readonly AddedSetting[]): Settings =>
  Object.fromEntries(added.map(({ name, legacyValue }) => [name, legacyValue]));

/** The settings that `entry` gained after `engineVersion`, each with the value that this version implied. */
export function getLegacySettings(entry: RegistryEntry, engineVersion: string): Settings {
  return toLegacySettings(
    listAddedSettings(entry).filter(({ since }) => isEarlierVersion(engineVersion, since)),
  );
}

/** A run records every setting, so one that `recorded` lacks was added later, and takes its legacy value. */
export function migrateSettings(entry: RegistryEntry, recorded: Settings): Settings {
  return {
    ...recorded,
    ...toLegacySettings(listAddedSettings(entry).filter(({ name }) => !(name in recorded))),
  };
}

/**
 * Adds the fields that `schema` gained after a summary or study result was stored: `[]` for a list, else null.
 * A field that is added to a released schema must therefore be a list or nullable.
 */
export function migrateResult(schema: z.core.$ZodType, stored: unknown): unknown {
  if (stored === undefined) return schema instanceof z.ZodArray ? [] : null;
  if (stored === null) return null;
  if (schema instanceof z.ZodNullable) return migrateResult(schema.unwrap(), stored);
  if (schema instanceof z.ZodArray) {
    return (stored as unknown[]).map((item) => migrateResult(schema.element, item));
  }
  if (!(schema instanceof z.ZodObject)) return stored;
  const fields = Object.entries<z.core.$ZodType>(schema.shape);
  return Object.fromEntries(
    fields.map(([name, field]) => [name, migrateResult(field, (stored as Settings)[name])]),
  );
}
