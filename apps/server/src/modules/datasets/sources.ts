import { ChalklineError } from "@chalkline/estimation/internal";
import type { FileRole, Mapping, Source } from "@chalkline/intake/internal";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Dataset } from "../../platform/database/prisma.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";

function parseSources(dataset: Dataset | null): Source[] {
  return JSON.parse(dataset?.sources ?? "[]") as Source[];
}

/** A mapping or a class title can hold an id or a name, which is redacted without the `dataset:import` permission. */
export function getVisibleSources(dataset: Dataset | null, viewer: Viewer): Source[] {
  const sources = parseSources(dataset);
  if (hasPermission(viewer, "dataset:import")) return sources;
  const isPersonal = ({ field }: { field: string }): boolean => /_(id|name)$/.test(field);
  const redactColumns = (columns: Source["columns"]): Source["columns"] =>
    columns.map((column) => (isPersonal(column) ? { ...column, value: null } : column));
  return sources.map(({ columns, mapping, ...source }) => ({
    ...source,
    classGroups: null,
    columns: redactColumns(columns),
    mapping: mapping && {
      ...mapping,
      columns: redactColumns(mapping.columns),
      repeats: mapping.repeats.map((repeat) => ({ columns: redactColumns(repeat.columns) })),
      recodes: mapping.recodes.filter((recode) => !isPersonal(recode)),
    },
  }));
}

/** The dataset's latest mapping for a role. A year that it fixed for every row was that file's, and is left out. */
export function findSavedMapping(dataset: Dataset | null, role: FileRole): Mapping | null {
  const mappings = parseSources(dataset)
    .filter((source) => source.role === role)
    .map(
      ({ mapping }) =>
        mapping && {
          ...mapping,
          columns: mapping.columns.filter(({ field, value }) => field !== "year" || value === null),
        },
    );
  const latest = mappings.at(-1) ?? null;
  const describeConstantColumns = (mapping: Mapping | null): string =>
    (mapping?.columns ?? [])
      .flatMap(({ field, value }) => (value === null ? [] : `${field} ${value}`))
      .join(", ");
  const fixed = describeConstantColumns(latest);
  if (fixed === "" || mappings.every((mapping) => describeConstantColumns(mapping) === fixed)) return latest;
  throw new ChalklineError(
    "INVALID_INPUT",
    `The saved ${role} files had different mappings, and only some give every row ${fixed}. ` +
      "Give the new file's own mapping.",
  );
}
