import { Block } from "./block.ts";
import { Workspace } from "./workspace.ts";

/** A batch fits in the CPU cache. Not a power of two, which would map its columns to the same cache sets. */
export const BATCH_ROWS = 504;

/** Sums x·x′ over rows x that arrive a batch at a time. */
export class CrossProductAccumulator {
  /** Write up to `BATCH_ROWS` rows here, then add them. */
  readonly batch: Float64Array;
  private readonly workspace: Workspace;
  private readonly buffer: Block;
  private readonly sums: Block;

  constructor(size: number) {
    this.workspace = new Workspace(size * (size + BATCH_ROWS));
    this.buffer = this.workspace.allocate(size, BATCH_ROWS);
    this.sums = this.workspace.allocate(size, size);
    this.batch = this.workspace.getView(this.buffer);
  }

  /** For a batch in which column j starts at j × `BATCH_ROWS`. */
  addColumns(rows: number): void {
    this.add(this.buffer.getSubmatrix(0, this.sums.rows, 0, rows).transpose());
  }

  /** For a row-major batch. */
  addRows(rows: number): void {
    this.add(new Block(this.buffer.start, rows, this.sums.rows));
  }

  /** Returns the sums, row-major, and resets them to zero. */
  flushSums(): Float64Array {
    const total = this.workspace.readSymmetric(this.sums);
    this.workspace.clear(this.sums);
    return total;
  }

  private add(rows: Block): void {
    this.workspace.multiplyAdd(this.sums, 1, rows.transpose(), rows, "upper");
  }
}

/** Calls `visit` on consecutive slices of `list`, each of at most `BATCH_ROWS` items. */
export function forEachBatch(list: Int32Array, visit: (batch: Int32Array) => void): void {
  for (let first = 0; first < list.length; first += BATCH_ROWS)
    visit(list.subarray(first, first + BATCH_ROWS));
}

/** X′WX, row-major and symmetric, for columns of one length and optional weights by row, none negative. */
export function computeCrossProducts(columns: readonly Float64Array[], weights?: Float64Array): Float64Array {
  const sums = new CrossProductAccumulator(columns.length);
  const { batch } = sums;
  const length = columns.at(0)?.length ?? 0;
  for (let first = 0; first < length; first += BATCH_ROWS) {
    const rows = Math.min(BATCH_ROWS, length - first);
    columns.forEach((column, j) => batch.set(column.subarray(first, first + rows), j * BATCH_ROWS));
    for (let row = 0; weights && row < rows; row++) {
      const root = Math.sqrt(weights[first + row]);
      for (let at = row; root !== 1 && at < batch.length; at += BATCH_ROWS) batch[at] *= root;
    }
    sums.addColumns(rows);
  }
  return sums.flushSums();
}
