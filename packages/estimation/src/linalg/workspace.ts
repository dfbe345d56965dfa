import { Block } from "./block.ts";
import { KERNEL_BASE64 } from "./kernel-binary.ts";

interface Kernel {
  readonly getReservedSize: () => number;
  readonly combine: (length: number, alpha: number, x: number, beta: number, y: number) => void;
  readonly multiplyAdd: (...sizesAndPositions: number[]) => void;
}

// TypeScript declares WebAssembly only together with the browser's globals.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: Kernel };
};

const DOUBLES_PER_PAGE = 8192;
const PAGES_FOR_KERNEL = 9;

let compiled: object | undefined;

/** Memory of a fixed size that the SIMD kernels work on. It never grows, so `heap` stays valid. */
export class Workspace {
  readonly heap: Float64Array;
  /** y ← α·x + β·y, for vectors at positions x and y of the heap. */
  readonly combine: Kernel["combine"];
  private readonly kernel: Kernel;
  private used: number;

  constructor(doubles: number) {
    compiled ??= new WebAssembly.Module(Uint8Array.fromBase64(KERNEL_BASE64));
    const memory = new WebAssembly.Memory({
      initial: PAGES_FOR_KERNEL + Math.ceil(doubles / DOUBLES_PER_PAGE),
    });
    this.kernel = new WebAssembly.Instance(compiled, { env: { memory } }).exports;
    this.heap = new Float64Array(memory.buffer);
    this.combine = this.kernel.combine;
    this.used = this.kernel.getReservedSize();
  }

  /** A new matrix of zeros. */
  allocate(rows: number, columns: number): Block {
    const block = new Block(this.used, rows, columns);
    this.used += rows * columns;
    return block;
  }

  /** The entries of a block whose rows are contiguous. */
  getView(block: Block): Float64Array {
    return this.heap.subarray(block.start, block.start + block.rows * block.columns);
  }

  /** C ← C + α·A·B. With `upper`, entries below the diagonal of C are undefined, which halves the work. */
  multiplyAdd(c: Block, alpha: number, a: Block, b: Block, part: "whole" | "upper" = "whole"): void {
    // prettier-ignore
    this.kernel.multiplyAdd(
      c.rows, c.columns, a.columns, alpha,
      a.start, a.rowStride, a.columnStride,
      b.start, b.columnStride, b.rowStride,
      c.start, c.rowStride, Number(part === "upper"),
    );
  }

  clear(block: Block): void {
    for (let row = 0; row < block.rows; row++)
      this.heap.fill(0, block.getOffset(row), block.getOffset(row, block.columns));
  }

  copy(to: Block, from: Block): void {
    const { heap } = this;
    const { columns, columnStride: columnStep } = from;
    for (let row = 0; row < from.rows; row++) {
      const target = to.getOffset(row);
      const source = from.getOffset(row);
      if (columnStep === 1) heap.copyWithin(target, source, source + columns);
      else
        for (let column = 0; column < columns; column++)
          heap[target + column] = heap[source + column * columnStep];
    }
  }

  /** A row-major copy of a symmetric block, read from its upper triangle. */
  readSymmetric(block: Block): Float64Array {
    const size = block.rows;
    const matrix = new Float64Array(size * size);
    for (let i = 0; i < size; i++) {
      for (let j = i; j < size; j++)
        matrix[i * size + j] = matrix[j * size + i] = this.heap[block.getOffset(i, j)];
    }
    return matrix;
  }
}
