import { existsSync } from "node:fs";
import { ChalklineError, explainEstimate, type FittedRun } from "@chalkline/estimation/internal";
import {
  describeDifference,
  describeEntry,
  findReceiptIndex,
  TOLERANCE_NOTE,
  type VerifiedBundle,
  type VerifiedEvidence,
  verifyBundle,
  verifyReceipt,
} from "@chalkline/ledger/internal";
import { formatTables } from "../output/format-tables.ts";
import { printJson, createProgressReporter } from "../output/print.ts";
import { type PeriodFlags, selectEstimate } from "./select-estimate.ts";
import { type Derivation, formatDerivation, formatEstimate } from "./derivation.ts";
import { decodeText, readEvidence, readText } from "./files.ts";

export interface VerifyFlags extends PeriodFlags {
  readonly key?: string;
  readonly explain?: string;
  readonly receipt?: string;
  readonly json?: boolean;
}

/** As JSON, and as text. */
type VerificationOutput = readonly [object, string];

async function loadTrustedKey({ key }: VerifyFlags): Promise<string | undefined> {
  return key !== undefined && existsSync(key) ? readText(key) : key;
}

function buildDerivation(fitted: FittedRun, position: number): Derivation {
  const { counted, leftOut, ...explanation } = explainEstimate(fitted, fitted.run.result.estimates[position]);
  const addStudentId = <Row extends { student: number }>(row: Row): Row & { studentId: string } => ({
    ...row,
    studentId: fitted.panel.ids.students[row.student],
  });
  return {
    ...explanation,
    testErrors: fitted.run.result.summary.testErrors,
    counted: counted.map(addStudentId),
    leftOut: leftOut.map(addStudentId),
  };
}

async function buildRequestedDerivation(
  bundle: VerifiedBundle,
  flags: VerifyFlags,
): Promise<Derivation | undefined> {
  const { fitted, keyFingerprint } = bundle;
  const { estimates } = fitted.run.result;
  if (flags.receipt !== undefined) {
    return buildDerivation(
      fitted,
      findReceiptIndex(verifyReceipt(await readText(flags.receipt), keyFingerprint), bundle),
    );
  }
  if (flags.explain === undefined) return undefined;
  const unitEstimates = estimates.filter(({ unitId }) => unitId === flags.explain);
  return buildDerivation(fitted, estimates.indexOf(selectEstimate(flags.explain, unitEstimates, flags)));
}

function buildVerificationOutput(
  verdict: string,
  { keyFingerprint, run, entries }: VerifiedEvidence,
  flags: VerifyFlags,
): VerificationOutput {
  const { runId, model, engineVersion, resultDigest } = run;
  const keyChecked = flags.key !== undefined;
  const lines = [
    `Run:           ${runId}, ${model} on engine ${engineVersion}`,
    `Result digest: ${resultDigest}`,
    `Signing key:   ${keyFingerprint}`,
    keyChecked
      ? "That is the key you gave."
      : "Compare that fingerprint with one you got some other way, or give --key.",
    ...entries.map(describeEntry),
  ];
  return [
    { verified: true, runId, model, engineVersion, resultDigest, keyFingerprint, keyChecked, entries },
    formatTables([{ title: verdict, columns: [""], rows: lines.map((line) => [line]) }]),
  ];
}

async function checkBundle(bytes: Buffer, flags: VerifyFlags): Promise<VerificationOutput> {
  const bundle = verifyBundle(bytes, {
    key: await loadTrustedKey(flags),
    onProgress: createProgressReporter(),
  });
  const estimates = bundle.fitted.run.result.estimates.length;
  const verdict = `The bundle is verified: every byte is as signed, and its inputs give all ${estimates} of its estimates.`;
  const { difference } = bundle;
  const caveat = difference ? ` ${TOLERANCE_NOTE} ${describeDifference(difference)}` : "";
  const [json, text] = buildVerificationOutput(verdict + caveat, bundle, flags);
  const derivation = await buildRequestedDerivation(bundle, flags);
  return [
    { ...json, estimates, exact: difference === null, derivation },
    derivation ? `${formatDerivation(derivation)}\n\n${text}` : text,
  ];
}

async function checkReceipt(bytes: Buffer, flags: VerifyFlags): Promise<VerificationOutput> {
  if ((flags.explain ?? flags.receipt) !== undefined) {
    throw new ChalklineError(
      "INVALID_INPUT",
      "A receipt holds no student rows, so only a bundle can be explained.",
    );
  }
  const receipt = verifyReceipt(decodeText(bytes), await loadTrustedKey(flags));
  const { estimate, subject } = receipt;
  const [json, text] = buildVerificationOutput(
    `The receipt is verified: this ${subject} estimate is in the signed log.`,
    receipt,
    flags,
  );
  return [{ ...json, subject, estimate }, `${formatEstimate(estimate)}\n\n${text}`];
}

export async function verifyFile(path: string, flags: VerifyFlags): Promise<void> {
  const bytes = await readEvidence(path);
  const isReceipt = decodeText(bytes.subarray(0, 64)).trimStart().startsWith("{");
  const [json, text] = await (isReceipt ? checkReceipt : checkBundle)(bytes, flags);
  if (flags.json) printJson(json);
  else console.log(text);
}
