import type { IntVector, PackedLists } from "../lists.ts";
import { DegreeQueue } from "./degree-queue.ts";

const ACTIVE = 0;
/** A node of very high degree. It is ordered last, since updating its degree would take quadratic time. */
const DENSE = 1;
/** Eliminated, and representing the clique of its neighbours at elimination. */
const CLIQUE = 2;
/** Eliminated, with its clique inside a later one. */
const ABSORBED = 3;

/**
 * A graph under elimination by approximate minimum degree (Amestoy, Davis and Duff). Fill is never written out:
 * a node's list holds its original neighbours and the cliques that it belongs to, and it never grows.
 */
export class QuotientGraph {
  /** Nodes that are neither eliminated nor dense. */
  activeCount = 0;
  private readonly lists: PackedLists;
  private readonly ends: Int32Array;
  private readonly states: Uint8Array;
  private readonly queue: DegreeQueue;
  private readonly members: IntVector;
  private readonly memberStarts: Int32Array;
  private readonly memberEnds: Int32Array;
  /** A clique's active members, and how many of those lie outside the latest clique. */
  private readonly sizes: Int32Array;
  private readonly outside: Int32Array;
  /** The latest pivot whose elimination reached each node or clique. */
  private readonly reachedBy: Int32Array;

  /** Nodes before `first` are already eliminated. Each later pivot's neighbours are appended to `members`. */
  constructor(neighbours: PackedLists, first: number, members: IntVector) {
    const { starts, items } = (this.lists = neighbours);
    const nodes = starts.length - 1;
    this.ends = starts.slice(1);
    this.states = new Uint8Array(nodes).fill(ABSORBED, 0, first);
    this.queue = new DegreeQueue(nodes);
    this.members = members;
    this.memberStarts = new Int32Array(nodes);
    this.memberEnds = new Int32Array(nodes);
    this.sizes = new Int32Array(nodes);
    this.outside = new Int32Array(nodes);
    this.reachedBy = new Int32Array(nodes).fill(-1);

    const denseDegree = 10 * Math.max(Math.sqrt(nodes - first), starts[nodes] / (nodes - first));
    for (let node = first; node < nodes; node++) {
      if (starts[node + 1] - starts[node] > denseDegree) this.states[node] = DENSE;
    }
    for (let node = nodes - 1; node >= first; node--) {
      if (this.states[node] === DENSE) continue;
      let degree = 0;
      for (let at = starts[node]; at < starts[node + 1]; at++)
        if (this.states[items[at]] === ACTIVE) degree++;
      this.queue.add(node, degree);
      this.activeCount++;
    }
  }

  isEliminated(node: number): boolean {
    return this.states[node] >= CLIQUE;
  }

  /** Eliminates a node of minimum degree, and returns it with its number of active neighbours. */
  eliminateNext(): { pivot: number; degree: number } {
    const pivot = this.queue.popMinDegree();
    this.activeCount--;
    this.formClique(pivot);
    const clique = this.members.items
      .subarray(this.memberStarts[pivot], this.memberEnds[pivot])
      .filter((node) => this.states[node] === ACTIVE);
    this.sizes[pivot] = clique.length;
    for (const node of clique) this.countOverlaps(node, pivot);
    for (const node of clique) this.joinClique(node, pivot);
    return { pivot, degree: clique.length };
  }

  private formClique(pivot: number): void {
    const { states, reachedBy, members } = this;
    const visitNode = (node: number): void => {
      if (reachedBy[node] !== pivot) members.push(node);
      reachedBy[node] = pivot;
    };
    reachedBy[pivot] = pivot;
    this.memberStarts[pivot] = members.length;
    for (let at = this.lists.starts[pivot]; at < this.ends[pivot]; at++) {
      const other = this.lists.items[at];
      if (states[other] < CLIQUE) visitNode(other);
      if (states[other] !== CLIQUE) continue;
      for (let m = this.memberStarts[other]; m < this.memberEnds[other]; m++) visitNode(members.items[m]);
      states[other] = ABSORBED;
    }
    this.memberEnds[pivot] = members.length;
    states[pivot] = CLIQUE;
  }

  private countOverlaps(node: number, pivot: number): void {
    const { states, reachedBy, outside } = this;
    const { starts, items } = this.lists;
    for (let at = starts[node], end = this.ends[node]; at < end; at++) {
      const other = items[at];
      if (states[other] !== CLIQUE) continue;
      outside[other] = (reachedBy[other] === pivot ? outside[other] : this.sizes[other]) - 1;
      reachedBy[other] = pivot;
    }
  }

  /** Replaces all that the new clique covers by the clique itself, and bounds the node's degree afresh. */
  private joinClique(node: number, pivot: number): void {
    const { states, reachedBy, outside, queue } = this;
    const { starts, items } = this.lists;
    let kept = starts[node];
    let externalDegree = 0;
    for (let at = kept, end = this.ends[node]; at < end; at++) {
      const other = items[at];
      const state = states[other];
      if (other === pivot || state === ABSORBED || (state < CLIQUE && reachedBy[other] === pivot)) continue;
      if (state !== DENSE) externalDegree += state === CLIQUE ? outside[other] : 1;
      items[kept++] = other;
    }
    items[kept] = pivot;
    this.ends[node] = kept + 1;
    const degree = this.sizes[pivot] - 1 + Math.min(externalDegree, queue.degrees[node]);
    queue.remove(node);
    queue.add(node, Math.min(degree, this.activeCount - 1));
  }
}
