import { ALL_MODELS, STUDIES, UNIT_KINDS } from "@chalkline/estimation/internal";
import { type ClassType, Extensions } from "type-graphql";
import * as z from "zod";
import { createInputType, createOutputType, toPascalCase } from "../../platform/graphql/zod-types.ts";
import type { RegistryEntry } from "./registry.ts";

/** An object with one field for each entry of the registry, of which exactly one is set. */
export type OneOf = Record<string, unknown>;

/** `teacher-hlm` becomes `teacherHlm`. */
export function toFieldName(name: string): string {
  return toPascalCase(name).replace(/^./, (letter) => letter.toLowerCase());
}

export function getChosenEntry(
  entries: readonly RegistryEntry[],
  choice: OneOf,
): { name: string; settings: unknown } {
  const [{ name }] = entries.filter((entry) => choice[toFieldName(entry.name)] != null);
  return { name, settings: choice[toFieldName(name)] };
}

function buildOneOfSchema<Entry extends RegistryEntry>(
  entries: readonly Entry[],
  part: "Settings" | "Result",
  getSchema: (entry: Entry) => z.ZodObject,
): z.ZodObject {
  const fields = entries.map((entry) => {
    const description = `The ${part.toLowerCase()} of \`${entry.name}\`.`;
    const id = getSchema(entry).meta()?.id ?? toPascalCase(entry.name) + part;
    const schema = getSchema(entry).meta({ id, description });
    return [toFieldName(entry.name), schema.optional().describe(entry.description)];
  });
  return z.object(Object.fromEntries(fields) as z.ZodRawShape);
}

function buildSettingsInput(
  entries: readonly RegistryEntry[],
  name: string,
  description: string,
): ClassType<object> {
  const type = createInputType(
    buildOneOfSchema(entries, "Settings", ({ settings }) => settings),
    name,
    description,
  );
  Extensions({ oneOf: true })(type);
  return type;
}

export const ModelSettingsInput = buildSettingsInput(
  ALL_MODELS,
  "ModelSettings",
  "One model, with its settings.",
);
export const StudySettingsInput = buildSettingsInput(
  STUDIES,
  "StudySettings",
  "One study, with its settings.",
);

export const RunSettings = createOutputType(
  buildOneOfSchema([...ALL_MODELS, ...STUDIES], "Settings", ({ settings }) => settings),
  "RunSettings",
  "A run's settings in full. Only the field of its own model or study is set.",
);

export const StudyResult = createOutputType(
  buildOneOfSchema(STUDIES, "Result", ({ result }) => result),
  "StudyResult",
  "What a study found. Only the field of that study is set.",
);

const entryFields = {
  name: z.string().describe("Its name in the command and in `startRunByName` or `startStudyByName`."),
  title: z.string().describe("Its name for people."),
  description: z.string().describe("What it does."),
  settingsSchema: z
    .string()
    .describe("Its settings with their meanings, limits and defaults, as JSON Schema."),
};

export const Model = createOutputType(
  z.object({
    ...entryFields,
    unitKind: z.enum(UNIT_KINDS).meta({ id: "UnitKind" }).describe("Whose effects it estimates."),
  }),
  "Model",
  "A way to estimate teachers' or schools' effects.",
);

export const Study = createOutputType(
  z.object({ ...entryFields, needsData: z.boolean().describe("False if it simulates its own data.") }),
  "Study",
  "An analysis of how far estimates can be trusted.",
);
