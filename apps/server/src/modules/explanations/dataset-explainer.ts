import {
  type EstimateKey,
  type Panel,
  type RestoredRun,
  restoreSnapshot,
  Scale,
} from "@chalkline/estimation/internal";
import { Cache } from "../../platform/cache/cache.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { loadPanel } from "../datasets/worker-api.ts";
import { readExplanationFile } from "../runs/worker-api.ts";
import type { DatasetAddress, NamedExplanation, StudentIds } from "./messages.ts";

/** The total size of the cached runs' snapshots. A restored run takes up to three times its snapshot's. */
const MAX_SNAPSHOT_BYTES = 200e6;

/** Explains the estimates of any run on one dataset, whose panel it keeps, with the most recently used runs. */
export class DatasetExplainer {
  readonly #files: ColumnFiles;
  readonly #keyId: string;
  readonly #panel: Panel;
  readonly #scale: Scale;
  readonly #runs: Cache<{ readonly run: RestoredRun; readonly byteCount: number }>;

  private constructor(files: ColumnFiles, keyId: string, panel: Panel, maxSnapshotBytes: number) {
    this.#files = files;
    this.#keyId = keyId;
    this.#panel = panel;
    this.#scale = new Scale(panel.scores, panel.ids.subjects.length);
    this.#runs = new Cache({
      maxSize: maxSnapshotBytes,
      getSize: ({ byteCount }) => Math.min(byteCount, maxSnapshotBytes),
    });
  }

  static async load(
    { directory, dataset }: DatasetAddress,
    maxSnapshotBytes = MAX_SNAPSHOT_BYTES,
  ): Promise<DatasetExplainer> {
    const files = new ColumnFiles(directory);
    return new DatasetExplainer(files, dataset.keyId, await loadPanel(files, dataset), maxSnapshotBytes);
  }

  /** @param fileName The explanation file of the estimate's run. */
  async explain(fileName: string, key: EstimateKey): Promise<NamedExplanation> {
    const { run } = await this.#runs.getOrLoad(fileName, async () => {
      const { snapshot, byteCount } = await readExplanationFile(this.#files, this.#keyId, fileName);
      return { run: restoreSnapshot(snapshot, this.#panel, this.#scale), byteCount };
    });
    const { ids } = this.#panel;
    const attachIds = <Row extends { student: number; school: number }>(row: Row): Row & StudentIds => ({
      ...row,
      studentId: ids.students[row.student],
      schoolId: ids.schools[row.school] ?? null,
    });
    const explanation = run.explain(key);
    return {
      ...explanation,
      counted: explanation.counted.map(attachIds),
      leftOut: explanation.leftOut.map(attachIds),
    };
  }
}
