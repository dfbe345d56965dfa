import { isPriorTermSubject, type LineageStep, type Panel } from "@chalkline/estimation/internal";
import type { QualityReport, ReadOptions, Source } from "@chalkline/intake/internal";
import { encodePanel } from "@chalkline/ledger/internal";
import type { Dataset, Unit } from "../../platform/database/prisma.ts";
import type { ColumnFiles } from "../../platform/files/column-files.ts";
import { buildUnitRows } from "./unit-rows.ts";

/** What makes a new version. Its sources and lineage are only what it adds to its parent's. */
export interface DatasetContent {
  readonly panel: Panel;
  readonly sources: readonly Source[];
  readonly lineage: readonly LineageStep[];
  readonly quality: QualityReport;
  /** The parent's, unless given. */
  readonly options?: ReadOptions;
}

export interface DatasetTarget {
  /** Also names the dataset's key, so that the files of a failed attempt can be deleted. */
  readonly id: string;
  readonly parent: Dataset | null;
  readonly columns: ColumnFiles;
  readonly pseudonymKey: Uint8Array;
}

export interface PreparedDataset {
  readonly record: Omit<Dataset, "name" | "version" | "simulated" | "createdById" | "createdAt">;
  readonly units: readonly Unit[];
}

/** Writes the column file, off the request thread. Nobody can see it until `saveDataset` commits. */
export async function prepareDataset(
  { panel, sources, lineage, quality, options }: DatasetContent,
  { id, parent, columns, pseudonymKey }: DatasetTarget,
): Promise<PreparedDataset> {
  const keyId = await columns.createKey(id);
  return {
    record: {
      id,
      familyId: parent?.familyId ?? id,
      parentId: parent?.id ?? null,
      keyId,
      panelDigest: await columns.write(keyId, encodePanel(panel)),
      subjects: panel.ids.subjects.filter((subject) => !isPriorTermSubject(subject)),
      years: listYears(panel),
      sources: appendToJsonArray(parent?.sources, sources),
      lineage: appendToJsonArray(parent?.lineage, lineage),
      options: options ? JSON.stringify(options) : (parent?.options ?? "{}"),
      quality: JSON.stringify(quality),
    },
    units: buildUnitRows(panel, pseudonymKey),
  };
}

function appendToJsonArray(earlierJson = "[]", items: readonly unknown[]): string {
  return JSON.stringify([...(JSON.parse(earlierJson) as unknown[]), ...items]);
}

function listYears({ scores, ratings }: Panel): number[] {
  const years = scores.length > 0 ? scores.year : (ratings?.year ?? []);
  const occurs = new Uint8Array(2 ** 15);
  for (let row = 0; row < years.length; row++) occurs[years[row]] = 1;
  return [...occurs.keys().filter((year) => occurs[year])];
}
