import { Block } from "../block.ts";
import type { MemoryLimit } from "../memory.ts";
import { Workspace } from "../workspace.ts";
import { ColumnOperations } from "./column-operations.ts";
import { DenseOperations } from "./dense-operations.ts";
import type { PanelOperations } from "./panel-operations.ts";
import type { FactorStructure } from "./structure.ts";

/** A sparse positive definite matrix that turns, in place, into its factor U and then into part of its inverse. */
export class SparseCholesky {
  /** At the structure's positions: write the matrix here before `factor`, and read the inverse after `invert`. */
  readonly entries: Float64Array;
  private readonly structure: FactorStructure;
  private readonly workspace: Workspace;
  private readonly columnOperations: PanelOperations;
  private readonly denseOperations: PanelOperations;
  private readonly sides: Block;
  private readonly products: Block;

  /** @param sides The maximum number of right sides in one solve. */
  constructor(structure: FactorStructure, sides: number, limit: MemoryLimit) {
    const scratchSize = DenseOperations.getScratchSize(structure, sides);
    const doubles = structure.entries + scratchSize + (structure.columns + sides) * sides;
    limit.checkDoubleCount(doubles);
    const workspace = (this.workspace = new Workspace(doubles));
    const entries = workspace.allocate(1, structure.entries);
    this.structure = structure;
    this.entries = workspace.getView(entries);
    this.columnOperations = new ColumnOperations(structure, workspace, entries);
    this.denseOperations = new DenseOperations(
      structure,
      workspace,
      entries,
      workspace.allocate(1, scratchSize),
    );
    this.sides = workspace.allocate(structure.columns, sides);
    this.products = workspace.allocate(sides, sides);
  }

  /** False if the matrix is not positive definite, as rounded. */
  factor(): boolean {
    for (let panel = 0; panel < this.structure.panels; panel++) {
      if (!this.getOperations(panel).factor(panel)) return false;
    }
    return true;
  }

  /** A column's term of the log determinant, once factored. */
  getLogPivot(column: number): number {
    return -2 * Math.log(this.entries[this.structure.getEntryIndex(column, column)]);
  }

  /** The buffer for `count` right sides, row-major with a row for each column of the matrix. Solves overwrite them. */
  getRightSides(count: number): Float64Array {
    return this.workspace.getView(this.getRightSideBlock(count));
  }

  /** Turns right sides B into U′⁻¹B, and returns B′(U′U)⁻¹B. */
  solveForward(count: number): Float64Array {
    const x = this.getRightSideBlock(count);
    for (let panel = 0; panel < this.structure.panels; panel++)
      this.getOperations(panel).solveForward(panel, x);
    return this.computeRightSideProducts(count);
  }

  /** The cross-products of the current right sides. */
  computeRightSideProducts(count: number): Float64Array {
    const x = this.getRightSideBlock(count);
    const products = this.products.getSubmatrix(0, count, 0, count);
    this.workspace.clear(products);
    this.workspace.multiplyAdd(products, 1, x.transpose(), x, "upper");
    return this.workspace.readSymmetric(products);
  }

  /** Completes the solution that `solveForward` began. */
  solveBackward(count: number): void {
    const x = this.getRightSideBlock(count);
    for (let panel = this.structure.panels - 1; panel >= 0; panel--)
      this.getOperations(panel).solveBackward(panel, x);
  }

  /** The selected inverse: its entries within the factor's pattern, by Takahashi's recurrence. */
  invert(): void {
    for (let panel = this.structure.panels - 1; panel >= 0; panel--) this.getOperations(panel).invert(panel);
  }

  private getRightSideBlock(count: number): Block {
    return new Block(this.sides.start, this.structure.columns, count);
  }

  private getOperations(panel: number): PanelOperations {
    return this.structure.widths[panel] === 1 ? this.columnOperations : this.denseOperations;
  }
}
