import { Block } from "../block.ts";
import { Cholesky } from "../cholesky.ts";
import type { Workspace } from "../workspace.ts";
import type { PanelOperations } from "./panel-operations.ts";
import type { FactorStructure } from "./structure.ts";

/** A panel is worked on in strips of this many columns. */
const STRIP_WIDTH = 48;
const KEEP_POSITIVE_PIVOTS = new Float64Array(STRIP_WIDTH);

function listStrips(width: number): [first: number, end: number][] {
  return Array.from({ length: Math.ceil(width / STRIP_WIDTH) }, (_, i) => [
    i * STRIP_WIDTH,
    Math.min(width, (i + 1) * STRIP_WIDTH),
  ]);
}

/** Panels of several columns, through the dense kernel. */
export class DenseOperations implements PanelOperations {
  /** The scratch size in doubles, for up to `rightSideCount` right sides. */
  static getScratchSize({ panels, widths, heights }: FactorStructure, rightSideCount: number): number {
    let maxSize = 0;
    for (let panel = 0; panel < panels; panel++) {
      if (widths[panel] === 1) continue;
      const boundary = heights[panel] - widths[panel];
      maxSize = Math.max(
        maxSize,
        boundary * Math.max(boundary, rightSideCount) +
          STRIP_WIDTH * Math.max(heights[panel], rightSideCount),
      );
    }
    return maxSize;
  }

  private readonly structure: FactorStructure;
  private readonly workspace: Workspace;
  private readonly entries: Block;
  private readonly scratch: Block;

  constructor(structure: FactorStructure, workspace: Workspace, entries: Block, scratch: Block) {
    this.structure = structure;
    this.workspace = workspace;
    this.entries = entries;
    this.scratch = scratch;
  }

  factor(panel: number): boolean {
    const { workspace } = this;
    const { lines, width, border } = this.getPanelView(panel);
    for (const [first, end] of listStrips(width)) {
      // Each strip takes all its updates at once, which maximises the kernel's inner dimension.
      const above = lines.getSubmatrix(0, first, first);
      const strip = lines.getSubmatrix(first, end, first);
      workspace.multiplyAdd(
        strip,
        -1,
        above.getSubmatrix(0, first, 0, end - first).transpose(),
        above,
        "upper",
      );
      const pivots = lines.getSubmatrix(first, end, first, end);
      const cholesky = new Cholesky(workspace.readSymmetric(pivots), pivots.rows, KEEP_POSITIVE_PIVOTS);
      if (cholesky.dropped.length > 0) return false;
      const inverse = this.getStripScratch(pivots.rows, pivots.rows);
      workspace.getView(inverse).set(cholesky.computeInverseFactor());
      workspace.copy(pivots, inverse);
      this.multiplyInPlace(pivots.transpose(), lines.getSubmatrix(first, end, end));
    }
    const update = new Block(this.scratch.start, border.columns, border.columns);
    workspace.clear(update);
    workspace.multiplyAdd(update, 1, border.transpose(), border, "upper");
    const { heap } = workspace;
    this.visitBoundary(panel, (a, line, run) => {
      const { scatterIndexes: places } = this.structure;
      for (let b = a, from = update.getOffset(a); b < update.rows; b++)
        heap[line + places[run + b]] -= heap[from + b];
    });
    return true;
  }

  solveForward(panel: number, x: Block): void {
    const { workspace } = this;
    const { lines, width, border, firstColumn, boundary } = this.getPanelView(panel);
    const own = x.getSubmatrix(firstColumn, firstColumn + width);
    for (const [first, end] of listStrips(width)) {
      const solved = own.getSubmatrix(first, end);
      this.multiplyInPlace(lines.getSubmatrix(first, end, first, end).transpose(), solved);
      workspace.multiplyAdd(
        own.getSubmatrix(end, width),
        -1,
        lines.getSubmatrix(first, end, end, width).transpose(),
        solved,
      );
    }
    const update = new Block(this.scratch.start, boundary.length, x.columns);
    workspace.clear(update);
    workspace.multiplyAdd(update, 1, border.transpose(), own);
    boundary.forEach((row, a) => workspace.combine(x.columns, -1, update.getOffset(a), 1, x.getOffset(row)));
  }

  solveBackward(panel: number, x: Block): void {
    const { workspace } = this;
    const { lines, width, border, firstColumn, boundary } = this.getPanelView(panel);
    const own = x.getSubmatrix(firstColumn, firstColumn + width);
    const known = new Block(this.scratch.start, boundary.length, x.columns);
    boundary.forEach((row, a) =>
      workspace.heap.copyWithin(known.getOffset(a), x.getOffset(row), x.getOffset(row + 1)),
    );
    workspace.multiplyAdd(own, -1, border, known);
    for (const [first, end] of listStrips(width).reverse()) {
      const solved = own.getSubmatrix(first, end);
      workspace.multiplyAdd(
        solved,
        -1,
        lines.getSubmatrix(first, end, end, width),
        own.getSubmatrix(end, width),
      );
      this.multiplyInPlace(lines.getSubmatrix(first, end, first, end), solved);
    }
  }

  invert(panel: number): void {
    const { workspace } = this;
    const { lines, width, border } = this.getPanelView(panel);
    const known = this.gatherInverse(panel, border.columns);
    for (const [first, end] of listStrips(width).reverse()) {
      const size = end - first;
      const pivots = lines.getSubmatrix(first, end, first, end);
      const rest = lines.getSubmatrix(first, end, end);
      const stripScratch = this.getStripScratch(size, size + rest.columns);
      const diagonal = stripScratch.getSubmatrix(0, size, 0, size);
      const slopes = stripScratch.getSubmatrix(0, size, size);
      workspace.clear(stripScratch);
      workspace.multiplyAdd(diagonal, 1, pivots, pivots.transpose());
      workspace.multiplyAdd(slopes, 1, pivots, rest);

      // rest ← −slopes × the inverse of all later columns, which lies in this panel and in `known`.
      const inner = rest.getSubmatrix(0, size, 0, width - end);
      const outerSlopes = slopes.getSubmatrix(0, size, width - end);
      workspace.clear(rest);
      workspace.multiplyAdd(
        rest,
        -1,
        slopes.getSubmatrix(0, size, 0, width - end),
        lines.getSubmatrix(end, width, end),
      );
      workspace.multiplyAdd(inner, -1, outerSlopes, border.getSubmatrix(end, width).transpose());
      workspace.multiplyAdd(border.getSubmatrix(first, end), -1, outerSlopes, known);

      workspace.multiplyAdd(diagonal, -1, rest, slopes.transpose());
      workspace.copy(pivots, diagonal);
      workspace.copy(lines.getSubmatrix(end, width, first, end), inner.transpose());
    }
  }

  private getPanelView(panel: number): PanelView {
    const { rows, rowStarts, widths, heights, lineStarts } = this.structure;
    const width = widths[panel];
    const firstColumn = rows[rowStarts[panel]];
    const lines = new Block(this.entries.start + lineStarts[firstColumn], width, heights[panel]);
    const boundary = rows.subarray(rowStarts[panel] + width, rowStarts[panel] + heights[panel]);
    return { lines, width, firstColumn, boundary, border: lines.getSubmatrix(0, width, width) };
  }

  /** Entry (a, b) of the boundary's upper triangle is at heap index `line + scatterIndexes[run + b]`. */
  private visitBoundary(panel: number, visit: (a: number, line: number, run: number) => void): void {
    const { panelOfColumn, lineStarts, scatterStarts: placeStarts } = this.structure;
    const { boundary } = this.getPanelView(panel);
    for (let a = 0, run = 0, nextRun = placeStarts[panel]; a < boundary.length; a++) {
      if (a === 0 || panelOfColumn[boundary[a]] !== panelOfColumn[boundary[a - 1]]) {
        run = nextRun - a;
        nextRun += boundary.length - a;
      }
      visit(a, this.entries.start + lineStarts[boundary[a]], run);
    }
  }

  private gatherInverse(panel: number, size: number): Block {
    const { heap } = this.workspace;
    const { scatterIndexes: places } = this.structure;
    const { start } = this.scratch;
    this.visitBoundary(panel, (a, line, run) => {
      for (let b = a; b < size; b++) {
        heap[start + a * size + b] = heap[start + b * size + a] = heap[line + places[run + b]];
      }
    });
    return new Block(start, size, size);
  }

  /** Scratch space for one strip, at the end of `scratch`. The boundary's update uses the start. */
  private getStripScratch(rows: number, columns: number): Block {
    return new Block(this.scratch.getOffset(0, this.scratch.columns - rows * columns), rows, columns);
  }

  private multiplyInPlace(left: Block, target: Block): void {
    const original = this.getStripScratch(target.rows, target.columns);
    this.workspace.copy(original, target);
    this.workspace.clear(target);
    this.workspace.multiplyAdd(target, 1, left, original);
  }
}

interface PanelView {
  readonly lines: Block;
  readonly width: number;
  readonly firstColumn: number;
  readonly boundary: Int32Array;
  /** The part of `lines` that lies in the boundary. */
  readonly border: Block;
}
