import { findModel, findStudy, migrateSettings } from "@chalkline/estimation/internal";
import type * as z from "zod";
import type { Run } from "../../platform/database/prisma.ts";

/** What models and studies have in common. */
export interface RegistryEntry {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly settings: z.ZodObject;
}

export function findRegistryEntry({ kind, name }: Pick<Run, "kind" | "name">): RegistryEntry {
  return kind === "model" ? findModel(name) : findStudy(name);
}

/** A stored run's settings, as the current engine must be given them to compute the same results. */
export function readRunSettings(
  run: Pick<Run, "kind" | "name" | "settings">,
): Readonly<Record<string, unknown>> {
  return migrateSettings(findRegistryEntry(run), JSON.parse(run.settings) as Record<string, unknown>);
}
