import { ENGINE_VERSION, type ModelSummary } from "@chalkline/estimation/internal";
import { clearLaterColumns, selectHashedColumns, selectHashedSummary } from "../digests/encoding.ts";
import { computeJsonDigest } from "../digests/hash.ts";
import { type HashedResult, computeResultDigest } from "../digests/result-digest.ts";
import {
  type Difference,
  computeDifference,
  computeEstimateDifference,
  isObject,
  TOLERANCE,
} from "./difference.ts";

/** A stored result, with the digest and the engine version that were logged for it. */
export interface RecordedResult<Result> {
  readonly result: Result;
  readonly resultDigest: string;
  readonly engineVersion: string;
}

/** How a recomputed result compares with a recorded one. */
export interface Reproduction {
  /** The recomputed result's digest, in the encoding of the recorded engine version. */
  readonly digest: string;
  /** Whether all numbers agree within `TOLERANCE`, and all other values are equal. */
  readonly matches: boolean;
  /** Null if the digests are equal. */
  readonly difference: Difference | null;
}

export const TOLERANCE_NOTE = `The results match within ${TOLERANCE}, though not in every last digit.`;

/** Drops the object keys of `recomputed` that `recorded` lacks, at every depth. Array items are never dropped. */
function selectRecordedFields(recorded: unknown, recomputed: unknown): unknown {
  if (!isObject(recorded) || !isObject(recomputed)) return recomputed;
  if (Array.isArray(recomputed)) {
    return recomputed.map((item, index) => selectRecordedFields(recorded[index], item));
  }
  return Object.fromEntries(
    Object.entries(recomputed)
      .filter(([name]) => Object.hasOwn(recorded, name))
      .map(([name, value]) => [name, selectRecordedFields(recorded[name], value)]),
  );
}

/** The digest encoding of an earlier engine version covers the fields that it recorded, and no later ones. */
function encodeForVersion<Value>(engineVersion: string, recorded: Value, recomputed: Value): Value {
  return engineVersion === ENGINE_VERSION
    ? recomputed
    : (selectRecordedFields(recorded, recomputed) as Value);
}

const isWithinTolerance = ({ beyondTolerance, otherChanges }: Difference): boolean =>
  beyondTolerance + otherChanges === 0;

function selectHashedFields({ unitKind, subject, summary, estimates }: HashedResult): object {
  return {
    unitKind,
    subject,
    summary: selectHashedSummary(summary),
    estimates: estimates.map(selectHashedColumns),
  };
}

export function compareModelResult(
  recorded: RecordedResult<HashedResult>,
  recomputed: HashedResult,
): Reproduction {
  const { result: stored, engineVersion } = recorded;
  const summary = encodeForVersion<ModelSummary>(engineVersion, stored.summary, recomputed.summary);
  const encoded = {
    ...recomputed,
    summary,
    estimates: clearLaterColumns(recomputed.estimates, engineVersion),
  };
  const digest = computeResultDigest(encoded);
  if (digest === recorded.resultDigest) return { digest, matches: true, difference: null };

  // A difference in the effects is reported first, since it is the cause of those in ranks and intervals.
  const inEffects = computeEstimateDifference(stored, encoded);
  const difference = isWithinTolerance(inEffects)
    ? computeDifference(selectHashedFields(stored), selectHashedFields(encoded))
    : inEffects;
  return { digest, matches: isWithinTolerance(difference), difference };
}

export function compareStudyResult(recorded: RecordedResult<unknown>, recomputed: unknown): Reproduction {
  const encoded = encodeForVersion(recorded.engineVersion, recorded.result, recomputed);
  const digest = computeJsonDigest(encoded);
  if (digest === recorded.resultDigest) return { digest, matches: true, difference: null };
  const difference = computeDifference(recorded.result, encoded);
  return { digest, matches: isWithinTolerance(difference), difference };
}
