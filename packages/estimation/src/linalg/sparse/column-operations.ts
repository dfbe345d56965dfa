import type { Block } from "../block.ts";
import type { Workspace } from "../workspace.ts";
import type { PanelOperations } from "./panel-operations.ts";
import type { FactorStructure } from "./structure.ts";

/** Panels of one column, in plain loops. A level of a nested factor takes a few operations here. */
export class ColumnOperations implements PanelOperations {
  private readonly structure: FactorStructure;
  private readonly workspace: Workspace;
  private readonly entries: Float64Array;
  private readonly products: Float64Array;

  constructor(structure: FactorStructure, workspace: Workspace, entries: Block) {
    this.structure = structure;
    this.workspace = workspace;
    this.entries = workspace.getView(entries);
    this.products = new Float64Array(structure.columns);
  }

  factor(panel: number): boolean {
    const { entries, structure } = this;
    const { rows, scatterIndexes: places, lineStarts, panelOfColumn } = structure;
    const start = structure.rowStarts[panel];
    const height = structure.heights[panel];
    const line = lineStarts[rows[start]];
    if (!(entries[line] > 0)) return false;
    const scale = (entries[line] = 1 / Math.sqrt(entries[line]));
    for (let a = 1; a < height; a++) entries[line + a] *= scale;

    for (let a = 1, target = -1, run = 0, nextRun = structure.scatterStarts[panel]; a < height; a++) {
      const column = rows[start + a];
      if (panelOfColumn[column] !== target) {
        target = panelOfColumn[column];
        run = nextRun - a;
        nextRun += height - a;
      }
      const targetLine = lineStarts[column];
      const factor = entries[line + a];
      for (let b = a; b < height; b++) entries[targetLine + places[run + b]] -= factor * entries[line + b];
    }
    return true;
  }

  solveForward(panel: number, x: Block): void {
    const { entries, structure } = this;
    const { combine } = this.workspace;
    const start = structure.rowStarts[panel];
    const line = structure.lineStarts[structure.rows[start]];
    const own = x.getOffset(structure.rows[start]);
    combine(x.columns, 0, own, entries[line], own);
    for (let a = 1, height = structure.heights[panel]; a < height; a++) {
      combine(x.columns, -entries[line + a], own, 1, x.getOffset(structure.rows[start + a]));
    }
  }

  solveBackward(panel: number, x: Block): void {
    const { entries, structure } = this;
    const { combine } = this.workspace;
    const start = structure.rowStarts[panel];
    const line = structure.lineStarts[structure.rows[start]];
    const own = x.getOffset(structure.rows[start]);
    for (let a = 1, height = structure.heights[panel]; a < height; a++) {
      combine(x.columns, -entries[line + a], x.getOffset(structure.rows[start + a]), 1, own);
    }
    combine(x.columns, 0, own, entries[line], own);
  }

  invert(panel: number): void {
    const { entries, structure, products } = this;
    const { rows, scatterIndexes: places, lineStarts, panelOfColumn } = structure;
    const start = structure.rowStarts[panel];
    const height = structure.heights[panel];
    const line = lineStarts[rows[start]];

    // The boundary's block of the inverse times this column, from that block's upper triangle.
    for (let a = 1, target = -1, run = 0, nextRun = structure.scatterStarts[panel]; a < height; a++) {
      const column = rows[start + a];
      if (panelOfColumn[column] !== target) {
        target = panelOfColumn[column];
        run = nextRun - a;
        nextRun += height - a;
      }
      const targetLine = lineStarts[column];
      const factor = entries[line + a];
      let product = factor * entries[targetLine + places[run + a]];
      for (let b = a + 1; b < height; b++) {
        const inverse = entries[targetLine + places[run + b]];
        product += inverse * entries[line + b];
        products[b] += inverse * factor;
      }
      products[a] += product;
    }

    const scale = entries[line];
    let quadratic = 1;
    for (let a = 1; a < height; a++) {
      quadratic += products[a] * entries[line + a];
      entries[line + a] = -scale * products[a];
      products[a] = 0;
    }
    entries[line] = scale * scale * quadratic;
  }
}
