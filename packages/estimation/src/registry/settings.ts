import type * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { ChalklineError } from "../errors/index.ts";

/** Checks settings against their schema and fills in every default, so that a run can record them in full. */
export function parseSettings<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${toDotPath(path)}: ${message}` : message,
  );
  throw new ChalklineError("INVALID_SETTINGS", `Invalid settings. ${causes.join("; ")}`);
}

export interface SettingDescription {
  readonly name: string;
  readonly byDefault: unknown;
  readonly description: string;
}

/** Lists the settings of a model or study. Every setting must have a default. */
export function listSettings({ settings }: { readonly settings: z.ZodObject }): SettingDescription[] {
  return Object.entries(settings.parse({})).map(([name, byDefault]) => {
    const { description = "" } = settings.shape[name] as z.ZodType;
    return { name, byDefault, description };
  });
}
