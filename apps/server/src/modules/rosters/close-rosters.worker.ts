import { type CorrectionInput, correctPanel, formatCorrectionFileName } from "@chalkline/intake/internal";
import type { Dataset } from "../../platform/database/prisma.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { writeEncryptedJson } from "../../platform/files/encrypted-json.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, prepareDataset, type PreparedDataset } from "../datasets/worker-api.ts";
import type { ChangesFile, LinkChange } from "./files.ts";

export interface CloseTask {
  readonly directory: string;
  readonly pseudonymKey: Uint8Array;
  readonly windowId: string;
  readonly year: number;
  readonly parent: Dataset;
  readonly newDatasetId: string;
  readonly changes: readonly LinkChange[];
}

export interface PreparedClosure {
  readonly dataset: PreparedDataset;
  /** The address of the `ChangesFile`, under the new version's key. */
  readonly file: string;
}

serveTask<CloseTask, PreparedClosure>(async (task) => {
  const { windowId, year, parent, newDatasetId, pseudonymKey } = task;
  const columns = new ColumnFiles(task.directory);
  // Removals come first, so that a student who changes teacher never has two.
  const changes = task.changes.toSorted((a, b) => Math.sign(a.share) - Math.sign(b.share));
  const corrections = changes.map(({ studentId, subject, teacherId, share }): CorrectionInput => ({
    ...(share === 0 ? { kind: "remove-link" } : { kind: "add-link", share }),
    studentId,
    year,
    subject,
    teacherId,
  }));
  const skippedIndexes = new Set<number>();
  const {
    lineage: [firstStep, ...otherSteps],
    ...corrected
  } = correctPanel(
    await loadPanel(columns, parent),
    corrections,
    formatCorrectionFileName(parent.version + 1),
    (index) => skippedIndexes.add(index),
  );
  const details = [...firstStep.details, { name: "roster window", value: windowId }];
  const dataset = await prepareDataset(
    { ...corrected, lineage: [{ ...firstStep, details }, ...otherSteps], sources: [] },
    { id: newDatasetId, parent, pseudonymKey, columns },
  );
  const content: ChangesFile = {
    changes: changes.map((change, index) => ({
      ...change,
      line: index + 1,
      applied: !skippedIndexes.has(index),
    })),
  };
  return { dataset, file: await writeEncryptedJson(columns, dataset.record.keyId, content) };
});
