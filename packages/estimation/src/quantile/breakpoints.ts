/**
 * The line search of one simplex step: of the breakpoints that are added, it keeps the nearest ones whose total
 * slope just reaches `requiredSlope`. It is a max-heap by step length, so its root is the row that enters the basis.
 */
export class Breakpoints {
  /** Working-set indexes, in heap order. */
  readonly indexes: Int32Array;
  size = 0;
  /** The step length to the root, once the total slope suffices. Until then, `Number.MAX_VALUE`. */
  limit = Number.MAX_VALUE;
  private missingSlope = 0.5;
  private readonly steps: Float64Array;
  private readonly slopes: Float64Array;

  constructor(capacity: number) {
    this.indexes = new Int32Array(capacity);
    this.steps = new Float64Array(capacity);
    this.slopes = new Float64Array(capacity);
  }

  reset(requiredSlope: number): void {
    this.size = 0;
    this.limit = Number.MAX_VALUE;
    this.missingSlope = requiredSlope;
  }

  add(index: number, step: number, slope: number): void {
    const { indexes, steps, slopes } = this;
    steps[index] = step;
    slopes[index] = slope;
    let node = this.size++;
    for (; node > 0 && steps[indexes[(node - 1) >> 1]] < step; node = (node - 1) >> 1)
      indexes[node] = indexes[(node - 1) >> 1];
    indexes[node] = index;
    this.missingSlope -= slope;
    while (this.size > 1 && this.missingSlope + slopes[indexes[0]] <= 0) this.removeRoot();
    if (this.missingSlope <= 0) this.limit = steps[indexes[0]];
  }

  private removeRoot(): void {
    const { indexes, steps } = this;
    this.missingSlope += this.slopes[indexes[0]];
    const last = indexes[--this.size];
    let node = 0;
    for (let child = 1; child < this.size; node = child, child = 2 * node + 1) {
      if (child + 1 < this.size && steps[indexes[child + 1]] > steps[indexes[child]]) child++;
      if (steps[indexes[child]] <= steps[last]) break;
      indexes[node] = indexes[child];
    }
    indexes[node] = last;
  }
}
