import { IntVector } from "../lists.ts";
import type { MemoryLimit } from "../memory.ts";
import { mergeSteps } from "./merging.ts";
import { type Elimination, orderElimination, type SparsityPattern } from "./ordering.ts";

/** Fewer columns than this gain nothing from the dense kernel, and are handled one by one. */
const MIN_PANEL_WIDTH = 4;

/**
 * The storage layout of a Cholesky factor. Columns that share their pattern form a panel, stored as a dense
 * block with one line for each column and one entry for each of its `rows`: its own columns, then its boundary.
 */
export class FactorStructure {
  readonly columns: number;
  /** Each node's first column, in the order of elimination. */
  readonly columnOfNode: Int32Array;
  readonly panelOfColumn: Int32Array;
  /** Where each column's line starts among the entries. */
  readonly lineStarts: Int32Array;
  panels = 0;
  entries = 0;
  readonly widths: Int32Array;
  readonly heights: Int32Array;
  /** Panel p has `heights[p]` of `rows`, in rising order, from `rowStarts[p]`. */
  readonly rowStarts: Int32Array;
  readonly rows: Int32Array;
  /**
   * A panel's boundary falls into runs, one for each later panel that it updates. For each run in turn, `scatterIndexes`
   * gives the index among that panel's rows of every row from the run's start to the boundary's end.
   */
  readonly scatterStarts: Int32Array;
  readonly scatterIndexes: Int32Array;

  constructor(pattern: SparsityPattern, limit: MemoryLimit) {
    const { sizes } = pattern;
    this.columns = sizes.reduce((total, size) => total + size, 0);
    this.columnOfNode = new Int32Array(sizes.length);
    this.panelOfColumn = new Int32Array(this.columns);
    this.lineStarts = new Int32Array(this.columns);
    this.widths = new Int32Array(this.columns);
    this.heights = new Int32Array(this.columns);
    this.rowStarts = new Int32Array(this.columns);
    this.rows = this.layOutPanels(orderElimination(pattern, limit), sizes);
    limit.checkDoubleCount(this.entries);
    this.scatterStarts = new Int32Array(this.panels);
    this.scatterIndexes = this.buildScatterIndexes(limit);
  }

  /** The index of entry (`one`, `other`), which must be in the sparsity pattern. */
  getEntryIndex(one: number, other: number): number {
    const column = Math.min(one, other);
    return this.lineStarts[column] + this.findRowIndex(this.panelOfColumn[column], Math.max(one, other));
  }

  private layOutPanels(elimination: Elimination, sizes: Int32Array): Int32Array {
    const { order, boundaries } = elimination;
    const groups = mergeSteps(elimination, sizes);
    const firstColumns = new Int32Array(order.length + 1);
    for (let i = 0; i < order.length; i++) {
      const node = order[groups.items[i]];
      this.columnOfNode[node] = firstColumns[i];
      firstColumns[i + 1] = firstColumns[i] + sizes[node];
    }
    const rows = new IntVector();
    for (let step = 0; step < order.length; step++) {
      const first = firstColumns[groups.starts[step]];
      const width = firstColumns[groups.starts[step + 1]] - first;
      if (width === 0) continue;
      const start = rows.length;
      for (let own = 0; own < width; own++) rows.push(first + own);
      const boundaryEnd = step + 1 < boundaries.starts.length ? boundaries.starts[step + 1] : 0;
      for (let at = boundaryEnd > 0 ? boundaries.starts[step] : 0; at < boundaryEnd; at++) {
        const node = boundaries.items[at];
        for (let own = 0; own < sizes[node]; own++) rows.push(this.columnOfNode[node] + own);
      }
      rows.sortFrom(start + width);
      const height = rows.length - start;
      if (width >= MIN_PANEL_WIDTH) this.addPanel(first, width, start, height);
      else for (let own = 0; own < width; own++) this.addPanel(first + own, 1, start + own, height - own);
    }
    return rows.items;
  }

  private addPanel(firstColumn: number, width: number, rowStart: number, height: number): void {
    const panel = this.panels++;
    this.widths[panel] = width;
    this.heights[panel] = height;
    this.rowStarts[panel] = rowStart;
    for (let column = firstColumn; column < firstColumn + width; column++) {
      this.panelOfColumn[column] = panel;
      this.lineStarts[column] = this.entries;
      this.entries += height;
    }
  }

  private buildScatterIndexes(limit: MemoryLimit): Int32Array {
    const { rows, rowStarts, panelOfColumn } = this;
    const scatterIndexes = new IntVector();
    for (let panel = 0; panel < this.panels; panel++) {
      this.scatterStarts[panel] = scatterIndexes.length;
      limit.checkDoubleCount(this.entries + scatterIndexes.length);
      const end = rowStarts[panel] + this.heights[panel];
      for (let at = rowStarts[panel] + this.widths[panel], target = -1; at < end; at++) {
        if (panelOfColumn[rows[at]] === target) continue;
        target = panelOfColumn[rows[at]];
        for (let later = at; later < end; later++)
          scatterIndexes.push(this.findRowIndex(target, rows[later]));
      }
    }
    return scatterIndexes.items;
  }

  private findRowIndex(panel: number, row: number): number {
    const { rows } = this;
    const start = this.rowStarts[panel];
    if (row - rows[start] < this.widths[panel]) return row - rows[start];
    let low = start + this.widths[panel];
    for (let high = start + this.heights[panel] - 1; low < high;) {
      const middle = (low + high) >>> 1;
      if (rows[middle] < row) low = middle + 1;
      else high = middle;
    }
    return low - start;
  }
}
