import { readFileSync } from "node:fs";
import { verifyConsistency, verifyInclusion } from "@chalkline/ledger/internal";
import { expect, it } from "vitest";

function readVectors(name: string) {
  const text = readFileSync(new URL(`../../../shared/vectors/${name}`, import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const decodeBase64 = (base64: string | null) => Buffer.from(base64 ?? "", "base64");

it.each(readVectors("merkle-inclusion.jsonl"))("inclusion %#: $desc", (vector) => {
  const tree = { size: vector.treeSize, root: decodeBase64(vector.root) };
  const proof = (vector.proof ?? []).map(decodeBase64);
  expect(verifyInclusion(decodeBase64(vector.leafHash), vector.leafIdx, proof, tree)).toBe(!vector.wantErr);
});

it.each(readVectors("merkle-consistency.jsonl"))("consistency %#: $desc", (vector) => {
  const earlier = { size: vector.size1, root: decodeBase64(vector.root1) };
  const later = { size: vector.size2, root: decodeBase64(vector.root2) };
  expect(verifyConsistency(earlier, later, (vector.proof ?? []).map(decodeBase64))).toBe(!vector.wantErr);
});
