import { ChalklineError } from "../errors/index.ts";

/** Just under the 4 GiB that WebAssembly can address. */
const MAX_BYTES = 4e9;

function formatBytes(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(Math.ceil(bytes / 1e8) / 10).toFixed(1)} GB`;
}

/** Throws `LIMIT_EXCEEDED` before an allocation that would exceed `maxBytes`. */
export class MemoryLimit {
  private readonly maxBytes: number;
  private readonly model: string;

  /** @param model A description of the model's dimensions, for the error message. */
  constructor(model: string, maxBytes = MAX_BYTES) {
    this.model = model;
    this.maxBytes = Math.min(maxBytes, MAX_BYTES);
  }

  checkDoubleCount(doubleCount: number): void {
    if (8 * doubleCount <= this.maxBytes) return;
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `The model is too large: with ${this.model} it needs at least ${formatBytes(8 * doubleCount)} of memory, ` +
        `and the limit is ${formatBytes(this.maxBytes)}. Use fewer fixed columns or crossed levels.`,
    );
  }
}
