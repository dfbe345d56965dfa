const NONE = -1;

/** A bucket queue of nodes keyed by degree, with a doubly linked list for each bucket. */
export class DegreeQueue {
  readonly degrees: Int32Array;
  private readonly heads: Int32Array;
  private readonly next: Int32Array;
  private readonly previous: Int32Array;
  private minDegree = 0;

  constructor(nodes: number) {
    this.degrees = new Int32Array(nodes);
    this.heads = new Int32Array(nodes + 1).fill(NONE);
    this.next = new Int32Array(nodes);
    this.previous = new Int32Array(nodes);
  }

  add(node: number, degree: number): void {
    const head = this.heads[degree];
    this.degrees[node] = degree;
    this.next[node] = head;
    this.previous[node] = NONE;
    if (head !== NONE) this.previous[head] = node;
    this.heads[degree] = node;
    this.minDegree = Math.min(this.minDegree, degree);
  }

  remove(node: number): void {
    const next = this.next[node];
    const previous = this.previous[node];
    if (next !== NONE) this.previous[next] = previous;
    if (previous === NONE) this.heads[this.degrees[node]] = next;
    else this.next[previous] = next;
  }

  /** The queue must not be empty. */
  popMinDegree(): number {
    while (this.heads[this.minDegree] === NONE) this.minDegree++;
    const node = this.heads[this.minDegree];
    this.remove(node);
    return node;
  }
}
