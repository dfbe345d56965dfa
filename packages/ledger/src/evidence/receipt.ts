import { estimateValuesSchema, type ModelRun } from "@chalkline/estimation/internal";
import * as z from "zod";
import { selectHashedColumns } from "../digests/encoding.ts";
import { computeJsonDigest } from "../digests/hash.ts";
import {
  computeHeaderDigest,
  type HashedEstimate,
  hashEstimateLeaf,
  buildResultHeader,
  type HashedResult,
  type ResultHeader,
} from "../digests/result-digest.ts";
import { throwVerificationError, parseEvidence } from "../failure.ts";
import { Frontier } from "../merkle/frontier.ts";
import { HASH_BYTES, joinSubtrees } from "../merkle/hashing.ts";
import { computeInclusionPath, type Subtree, listPerfectSubtrees } from "../merkle/paths.ts";
import { computeRootFromInclusion } from "../merkle/proofs.ts";
import { digestSchema } from "../log/events.ts";
import {
  decodeHexHashes,
  openEntries,
  type ProvenEntries,
  provenEntriesSchema,
  requireEvent,
  getTrustedVerifier,
  toHex,
} from "../log/proven-entries.ts";
import { settingsFile, type VerifiedBundle, type VerifiedEvidence } from "./verify-bundle.ts";

const FORMAT = "chalkline-receipt 1";

/** One estimate, with the hashes that lead from it to its run's digest. */
const provenEstimate = z.strictObject({
  estimate: estimateValuesSchema,
  position: z.int(),
  proof: z.array(digestSchema),
  result: z.strictObject({
    unitKind: z.string(),
    subject: z.string(),
    summaryDigest: digestSchema,
    estimates: z.int(),
  }),
});

const receiptFile = z.strictObject({
  format: z.literal(FORMAT),
  ...provenEstimate.shape,
  settings: settingsFile,
  log: provenEntriesSchema,
});

export type ProvenEstimate = z.output<typeof provenEstimate>;

export interface VerifiedReceipt extends VerifiedEvidence {
  readonly estimate: HashedEstimate;
  readonly position: number;
  readonly subject: string;
}

/** The Merkle tree of a run's estimates, from which inclusion proofs are read. */
export interface EstimateTree {
  readonly header: ResultHeader;
  readonly digest: string;
  /** By height, the roots of the perfect subtrees from left to right, end to end. */
  readonly levels: readonly Buffer[];
}

export function buildEstimateTree(result: HashedResult): EstimateTree {
  const tree = new Frontier();
  const levels: Buffer[][] = [];
  for (const estimate of result.estimates) {
    tree.append(hashEstimateLeaf(estimate)).forEach((root, height) => (levels[height] ??= []).push(root));
  }
  const header = buildResultHeader(result);
  return {
    header,
    digest: computeHeaderDigest(header, tree.computeRoot()),
    levels: levels.map((roots) => Buffer.concat(roots)),
  };
}

export function proveEstimate(
  { header, levels }: EstimateTree,
  estimate: HashedEstimate,
  position: number,
): ProvenEstimate {
  const getSubtreeRoot = ({ lastLeaf, height }: Subtree): Buffer => {
    const start = HASH_BYTES * Math.floor(lastLeaf / 2 ** height);
    return levels[height].subarray(start, start + HASH_BYTES);
  };
  const path = computeInclusionPath(position, header.estimates);
  return {
    estimate: selectHashedColumns(estimate),
    position,
    proof: toHex(path.map((range) => joinSubtrees(listPerfectSubtrees(range).map(getSubtreeRoot)))),
    result: header,
  };
}

/** `log` must prove the entry that finished the run. */
export function writeReceipt(
  proven: ProvenEstimate,
  settings: ModelRun["settings"],
  log: ProvenEntries,
): string {
  return `${JSON.stringify({ format: FORMAT, ...proven, settings, log }, null, 2)}\n`;
}

/**
 * Checks that a receipt's estimate and settings are those of a run in the signed log.
 *
 * @param text The receipt's JSON.
 * @param key The required signer, as a public key or fingerprint. Without it, any is accepted.
 * @throws A `ChalklineError` with code `VERIFICATION_FAILED` at the first mismatch.
 * @example
 * const { keyFingerprint, estimate } = verifyReceipt(await readFile("receipt.json", "utf8"));
 * console.log(keyFingerprint, estimate.unitId, estimate.estimate);
 */
export function verifyReceipt(text: string, key?: string): VerifiedReceipt {
  const { estimate, position, proof, result, settings, log } = parseEvidence(
    receiptFile,
    text,
    "The receipt",
  );
  const verifier = getTrustedVerifier(log, key);
  const entries = openEntries(log, verifier);
  const run = requireEvent(entries, "run.finished");
  if (computeJsonDigest(settings) !== run.settingsDigest)
    throwVerificationError("The receipt's settings are not those of its run.");
  const root = computeRootFromInclusion(
    hashEstimateLeaf(estimate),
    position,
    result.estimates,
    decodeHexHashes(proof),
  );
  if (!root || computeHeaderDigest(result, root) !== run.resultDigest) {
    throwVerificationError("The receipt's estimate is not among the results that the log records.");
  }
  return { keyFingerprint: verifier.fingerprint, run, entries, estimate, position, subject: result.subject };
}

/** The index of the receipt's estimate in the bundle, where its unit id is a pseudonym. */
export function findReceiptIndex(
  { run, position, estimate }: VerifiedReceipt,
  bundle: VerifiedBundle,
): number {
  if (run.runId !== bundle.run.runId)
    throwVerificationError(`The receipt is from run ${run.runId}, and the bundle from another.`);
  const bundled = bundle.result.estimates.at(position);
  if (bundled && hashEstimateLeaf({ ...bundled, unitId: estimate.unitId }).equals(hashEstimateLeaf(estimate)))
    return position;
  return throwVerificationError(
    "The receipt and the bundle were signed for the same run, but their estimates differ.",
  );
}
