import {
  buildAnalysisSample,
  type Column,
  type Factor,
  fitModel,
  gatherCodes,
  gatherColumn,
  isIdentifyingColumn,
  sortIntoGroups,
  UNIT_KIND_DEFINITIONS,
} from "@chalkline/estimation/internal";
import type { OutputTable } from "@chalkline/intake/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import { readRunSettings } from "../runs/worker-api.ts";

export interface SampleSource {
  readonly kind: "sample";
  readonly directory: string;
  readonly pseudonymKey: Uint8Array;
  readonly dataset: PanelFileAddress;
  readonly run: Run;
  readonly seesStudentIds: boolean;
  readonly seesTeacherNames: boolean;
}

/** Refits the run. Under pseudonyms, rows are ordered by them, since the panel's order is that of the real ids. */
export async function buildSampleTable(source: SampleSource): Promise<OutputTable> {
  const { directory, pseudonymKey, dataset, run } = source;
  const panel = await loadPanel(new ColumnFiles(directory), dataset);
  const fitted = fitModel(run.name, panel, readRunSettings(run));
  const columns = new Map(buildAnalysisSample(fitted).columns);
  if (source.seesStudentIds) return [...columns];

  const { unitKind } = fitted.run.result;
  const pseudonymise = (name: string, kind: Parameters<typeof computePseudonym>[1]): void => {
    const { codes, labels } = columns.get(name) as Factor;
    columns.set(
      name,
      sortLabels(
        codes,
        labels.map((id) => computePseudonym(pseudonymKey, kind, id)),
      ),
    );
  };
  pseudonymise("student_id", "student");
  if (UNIT_KIND_DEFINITIONS[unitKind].isPerson && !source.seesTeacherNames) pseudonymise("unit_id", unitKind);
  const getCodes = (name: string): Int32Array => (columns.get(name) as Factor).codes;
  const years = Int32Array.from((columns.get("year") as Column & { kind: "numeric" }).values);
  const { order } = sortIntoGroups([getCodes("student_id"), years, getCodes("subject"), getCodes("unit_id")]);
  return [...columns]
    .filter(([name]) => !panel.scores.attributes.has(name) || !isIdentifyingColumn(panel, name))
    .map(([name, column]) => [name, gatherColumn(column, order)]);
}

/** Renumbers a factor so that its codes follow the order of its labels. */
function sortLabels(codes: Int32Array, labels: readonly string[]): Factor {
  const sorted = labels.toSorted();
  const codeByLabel = new Map(sorted.map((label, code) => [label, code]));
  const newCodes = Int32Array.from(labels, (label) => codeByLabel.get(label) ?? 0);
  return { kind: "factor", labels: sorted, codes: gatherCodes(newCodes, codes) };
}
