/** A strided matrix view of a `Workspace` heap. Submatrices and transposes share its entries. */
export class Block {
  readonly start: number;
  readonly rows: number;
  readonly columns: number;
  readonly rowStride: number;
  readonly columnStride: number;

  constructor(start: number, rows: number, columns: number, rowStride = columns, columnStride = 1) {
    this.start = start;
    this.rows = rows;
    this.columns = columns;
    this.rowStride = rowStride;
    this.columnStride = columnStride;
  }

  getOffset(row: number, column = 0): number {
    return this.start + row * this.rowStride + column * this.columnStride;
  }

  getSubmatrix(firstRow: number, endRow: number, firstColumn = 0, endColumn = this.columns): Block {
    const start = this.getOffset(firstRow, firstColumn);
    return new Block(start, endRow - firstRow, endColumn - firstColumn, this.rowStride, this.columnStride);
  }

  transpose(): Block {
    return new Block(this.start, this.columns, this.rows, this.columnStride, this.rowStride);
  }
}
