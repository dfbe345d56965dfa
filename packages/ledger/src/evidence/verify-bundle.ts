import {
  ENGINE_VERSION,
  estimateValuesSchema,
  findModel,
  fitModel,
  type FittedRun,
  migrateSettings,
  type ModelRun,
  type ModelSummary,
  type ProgressListener,
  UNIT_KINDS,
} from "@chalkline/estimation/internal";
import * as z from "zod";
import { digestChunks, computeJsonDigest } from "../digests/hash.ts";
import { decodePanel } from "../digests/panel-codec.ts";
import {
  computeFiguresDigest,
  computeLineageDigest,
  computeResultDigest,
  type HashedResult,
} from "../digests/result-digest.ts";
import { throwVerificationError, parseEvidence } from "../failure.ts";
import type { LogEntry } from "../log/entry.ts";
import type { EventOf } from "../log/events.ts";
import { openEntries, provenEntriesSchema, requireEvent, getTrustedVerifier } from "../log/proven-entries.ts";
import { readSeal, unpackArchive } from "./archive.ts";
import type { BundleParts } from "./bundle-parts.ts";
import { BUNDLE_FILES, BUNDLE_FORMAT } from "./bundle.ts";
import { describeDifference, type Difference } from "./difference.ts";
import { writeReport } from "./report.ts";
import { compareModelResult, type RecordedResult } from "./reproduction.ts";

export interface VerifiedEvidence {
  readonly keyFingerprint: string;
  readonly run: EventOf<"run.finished">;
  readonly entries: readonly LogEntry[];
}

export interface VerifiedBundle extends VerifiedEvidence {
  /** Made from the bundle's inputs, and found to give its results. */
  readonly fitted: FittedRun;
  /** The results as the bundle records them. */
  readonly result: HashedResult;
  /** The rounding error between the two. Null if they are equal bit for bit. */
  readonly difference: Difference | null;
}

export interface VerifyBundleOptions {
  /** The public key that must have signed, or its fingerprint. */
  readonly key?: string;
  readonly onProgress?: ProgressListener;
}

export const settingsFile = z.record(z.string(), z.unknown());

const resultsFile = z.strictObject({
  unitKind: z.enum(UNIT_KINDS),
  subject: z.string(),
  estimates: z.array(estimateValuesSchema),
  summary: z.custom<ModelSummary>((value) => value !== undefined),
});

// The steps are validated by lineageDigest, so the schema checks only their outer type.
const lineageFile = z.object({
  intakeSteps: z.custom<BundleParts["intakeSteps"]>(Array.isArray),
  modelSteps: z.custom<BundleParts["modelSteps"]>(Array.isArray),
  rows: z.object({
    read: z.number(),
    used: z.number(),
    exclusions: z.custom<ModelRun["rows"]["exclusions"]>(Array.isArray),
  }),
});

function expectDigest(actual: string, logged: string, file: string): void {
  if (actual !== logged) throwVerificationError(`The bundle's ${file} is not what the log records.`);
}

function refitBundledRun(
  run: VerifiedEvidence["run"],
  { panel, settings }: Pick<BundleParts, "panel" | "settings">,
  recorded: RecordedResult<HashedResult>,
  onProgress?: ProgressListener,
): Pick<VerifiedBundle, "fitted" | "difference"> {
  const migrated = migrateSettings(findModel(run.model), settings);
  const fitted = fitModel(run.model, panel, migrated, onProgress);
  const { matches, difference } = compareModelResult(recorded, fitted.run.result);
  if (matches || !difference) return { fitted, difference };
  const cause =
    run.engineVersion === ENGINE_VERSION
      ? "The bundle's inputs do not give its results."
      : `The bundle is intact, but engine ${ENGINE_VERSION} does not give the results of engine ${run.engineVersion}.`;
  return throwVerificationError(`${cause} ${describeDifference(difference)}`);
}

/**
 * Checks every byte of a bundle against its signed log entries, then recomputes the estimates.
 *
 * @param bundle The bytes of a file from `chalkline bundle`.
 * @param options `key` is the required signer, as a public key or fingerprint. Without it, any is accepted.
 * @throws A `ChalklineError` with code `VERIFICATION_FAILED` at the first mismatch.
 * @example
 * const { keyFingerprint, fitted } = verifyBundle(await readFile("run.zip"));
 * console.log(keyFingerprint, fitted.run.result.estimates.length);
 */
export function verifyBundle(bundle: Buffer, { key, onProgress }: VerifyBundleOptions = {}): VerifiedBundle {
  const { seal, contentsDigest } = readSeal(bundle);
  const verifier = getTrustedVerifier(seal, key);
  const sealEntries = openEntries(seal, verifier);
  if (sealEntries.length !== 1) throwVerificationError("The bundle's seal was altered.");
  const exported = requireEvent(sealEntries, "run.bundled");
  if (contentsDigest !== exported.contentsDigest)
    throwVerificationError("The bundle's contents were changed after its export.");

  const file = unpackArchive(bundle);
  if (file(BUNDLE_FILES.format).toString() !== BUNDLE_FORMAT)
    throwVerificationError("The bundle's format needs a newer Chalkline.");
  const readJsonFile = <Schema extends z.ZodType>(schema: Schema, name: string): z.output<Schema> =>
    parseEvidence(schema, file(name).toString(), `The bundle's ${name}`);

  const proofs = readJsonFile(provenEntriesSchema, BUNDLE_FILES.proofs);
  const entries = openEntries(proofs, verifier);
  const run = requireEvent(entries, "run.finished");
  if (run.runId !== exported.runId) throwVerificationError("The bundle's proofs are of another run.");

  const settings = readJsonFile(settingsFile, BUNDLE_FILES.settings);
  expectDigest(computeJsonDigest(settings), run.settingsDigest, BUNDLE_FILES.settings);
  const { intakeSteps, modelSteps, rows } = readJsonFile(lineageFile, BUNDLE_FILES.lineage);
  expectDigest(computeLineageDigest(modelSteps, rows), run.lineageDigest, BUNDLE_FILES.lineage);
  const result = readJsonFile(resultsFile, BUNDLE_FILES.results);
  expectDigest(computeResultDigest(result), exported.resultsDigest, BUNDLE_FILES.results);
  // This ties the pseudonymised results to the run as it was logged, long before anyone asked for a bundle.
  expectDigest(computeFiguresDigest(result), run.figuresDigest, BUNDLE_FILES.results);
  if (
    file(BUNDLE_FILES.report).toString() !==
    writeReport({ result, settings, intakeSteps, modelSteps, rows, proofs })
  ) {
    throwVerificationError("The bundle's report.txt does not say what its other files do.");
  }
  const inputs = file(BUNDLE_FILES.inputs);
  expectDigest(digestChunks([inputs]), exported.inputsDigest, BUNDLE_FILES.inputs);

  const recorded = { result, resultDigest: exported.resultsDigest, engineVersion: run.engineVersion };
  const refitted = refitBundledRun(run, { panel: decodePanel(inputs), settings }, recorded, onProgress);
  return {
    keyFingerprint: verifier.fingerprint,
    run,
    entries: [...entries, ...sealEntries],
    result,
    ...refitted,
  };
}
