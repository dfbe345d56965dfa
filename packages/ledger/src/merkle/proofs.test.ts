import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { computeNaiveConsistency, computeNaiveInclusion, computeNaiveRoot } from "../testing/naive-merkle.ts";
import { Frontier } from "./frontier.ts";
import { joinSubtrees, hashLeaf } from "./hashing.ts";
import {
  computeConsistencyPath,
  computeInclusionPath,
  type LeafRange,
  listPerfectSubtrees,
} from "./paths.ts";
import { verifyConsistency, verifyInclusion } from "./proofs.ts";

const LEAVES = Array.from({ length: 35 }, (_, index) => Buffer.from(`leaf é ${index}`));
const tree = new Frontier();
const stored = LEAVES.map((leaf) => tree.append(hashLeaf(leaf.toString())));

const buildProof = (path: LeafRange[]) =>
  path.map((range) =>
    joinSubtrees(listPerfectSubtrees(range).map(({ lastLeaf, height }) => stored[lastLeaf][height])),
  );
const getTreeHead = (size: number) => ({ size, root: computeNaiveRoot(LEAVES.slice(0, size)) });

const pairs = LEAVES.flatMap((_, last) => Array.from({ length: last + 1 }, (_, index) => [index, last + 1]));

describe("against the standard's own recursions", () => {
  it("has the same root at every size", () => {
    const growing = new Frontier();
    expect(growing.computeRoot()).toEqual(computeNaiveRoot([]));
    for (const leaf of LEAVES) {
      growing.append(hashLeaf(leaf));
      expect(growing.computeRoot()).toEqual(getTreeHead(growing.size).root);
    }
  });

  it("makes and accepts every inclusion proof", () => {
    for (const [index, size] of pairs) {
      const proof = buildProof(computeInclusionPath(index, size));
      expect(proof).toEqual(computeNaiveInclusion(index, LEAVES.slice(0, size)));
      expect(verifyInclusion(hashLeaf(LEAVES[index]), index, proof, getTreeHead(size))).toBe(true);
    }
  });

  it("makes and accepts every consistency proof", () => {
    for (const [index, size] of pairs) {
      const proof = buildProof(computeConsistencyPath(index + 1, size));
      expect(proof).toEqual(computeNaiveConsistency(index + 1, LEAVES.slice(0, size)));
      expect(verifyConsistency(getTreeHead(index + 1), getTreeHead(size), proof)).toBe(true);
    }
  });
});

it("refuses a proof with any bit changed", async () => {
  const flipBit = (hashes: Buffer[], bit: number) => {
    const copies = hashes.map((hash) => Buffer.from(hash));
    copies[(bit >> 8) % copies.length][(bit >> 3) % 32] ^= 1 << (bit % 8);
    return copies;
  };
  await fc.assert(
    fc.property(fc.constantFrom(...pairs), fc.nat(1e6), ([index, size], bit) => {
      const [leaf, ...path] = flipBit(
        [hashLeaf(LEAVES[index]), ...buildProof(computeInclusionPath(index, size))],
        bit,
      );
      expect(verifyInclusion(leaf, index, path, getTreeHead(size))).toBe(false);
      const [root, ...proof] = flipBit(
        [getTreeHead(index + 1).root, ...buildProof(computeConsistencyPath(index + 1, size))],
        bit,
      );
      expect(verifyConsistency({ size: index + 1, root }, getTreeHead(size), proof)).toBe(false);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("splits trees of more than 2^32 leaves", () => {
  expect(computeInclusionPath(2 ** 40, 2 ** 40 + 1)).toEqual([{ start: 0, end: 2 ** 40 }]);
  expect(computeInclusionPath(2 ** 39 + 5, 2 ** 40)).toHaveLength(40);
});
