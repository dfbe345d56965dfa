import type {
  EstimateValues,
  LineageStep,
  ModelResult,
  ModelRun,
  Panel,
} from "@chalkline/estimation/internal";
import { computeMerkleRoot } from "../merkle/frontier.ts";
import { hashLeaf } from "../merkle/hashing.ts";
import { encodeEstimate, selectHashedSummary } from "./encoding.ts";
import { digestChunks, computeJsonDigest } from "./hash.ts";

/** An estimate without its panel's codes, which shift whenever the data gains an id. */
export type HashedEstimate = EstimateValues;

export interface HashedResult extends Omit<ModelResult, "estimates"> {
  readonly estimates: readonly HashedEstimate[];
}

/** What the log records of a finished run, so that each stored part of it can be checked. */
export interface RunDigests {
  readonly settingsDigest: string;
  readonly resultDigest: string;
  /** The result without its units' ids, which is what a pseudonymised copy can be held to. */
  readonly figuresDigest: string;
  /** Each estimate's schools, which decide who may see it. */
  readonly audienceDigest: string;
  readonly lineageDigest: string;
}

export function hashEstimateLeaf(estimate: HashedEstimate): Buffer {
  return hashLeaf(encodeEstimate(estimate, estimate.unitId));
}

/** The header that a result digest covers. Its estimates form a Merkle tree, so one can be proved without showing the others. */
export interface ResultHeader {
  readonly unitKind: string;
  readonly subject: string;
  readonly summaryDigest: string;
  readonly estimates: number;
}

export function buildResultHeader({ unitKind, subject, summary, estimates }: HashedResult): ResultHeader {
  return {
    unitKind,
    subject,
    summaryDigest: computeJsonDigest(selectHashedSummary(summary)),
    estimates: estimates.length,
  };
}

export function computeHeaderDigest(header: ResultHeader, estimatesRoot: Buffer): string {
  return computeJsonDigest({ ...header, estimatesRoot: estimatesRoot.toString("hex") });
}

/** Covers the results alone: no file hash, line number, time, store id or pseudonym. */
export function computeResultDigest(result: HashedResult): string {
  return computeHeaderDigest(
    buildResultHeader(result),
    computeMerkleRoot(result.estimates.values().map(hashEstimateLeaf)),
  );
}

/** Hashing a batch at a time needs few calls, and lets each buffer be collected young. */
const FIGURES_BATCH_SIZE = 256;

function* encodeFigures(result: HashedResult): Generator<Uint8Array | string> {
  yield computeJsonDigest(buildResultHeader(result));
  for (let start = 0; start < result.estimates.length; start += FIGURES_BATCH_SIZE) {
    const batch = result.estimates.slice(start, start + FIGURES_BATCH_SIZE);
    yield Buffer.concat(batch.map((estimate) => encodeEstimate(estimate, null)));
  }
}

export function computeFiguresDigest(result: HashedResult): string {
  return digestChunks(encodeFigures(result));
}

export function computeAudienceDigest(schoolIdsByEstimate: readonly (readonly string[])[]): string {
  return digestChunks([JSON.stringify(schoolIdsByEstimate)]);
}

export function computeLineageDigest(
  lineage: readonly LineageStep[],
  { read, used, exclusions }: Pick<ModelRun["rows"], "read" | "used" | "exclusions">,
): string {
  return computeJsonDigest({ lineage, rows: { read, used, exclusions } });
}

export function computeRunDigests({ settings, result, lineage, rows }: ModelRun, panel: Panel): RunDigests {
  const audience = result.estimates.map(({ schools }) => schools.map((code) => panel.ids.schools[code]));
  return {
    settingsDigest: computeJsonDigest(settings),
    resultDigest: computeResultDigest(result),
    figuresDigest: computeFiguresDigest(result),
    audienceDigest: computeAudienceDigest(audience),
    lineageDigest: computeLineageDigest(lineage, rows),
  };
}

export type StudyDigests = Pick<RunDigests, "settingsDigest" | "resultDigest" | "lineageDigest">;

export function computeStudyDigests(study: {
  settings: unknown;
  result: unknown;
  lineage: unknown;
}): StudyDigests {
  return {
    settingsDigest: computeJsonDigest(study.settings),
    resultDigest: computeJsonDigest(study.result),
    lineageDigest: computeJsonDigest(study.lineage),
  };
}
