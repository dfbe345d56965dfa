// The bytes that a result's digests cover. The fields of 0.1.0 are always encoded, in the layout listed here,
// which must never change. A field of a later version is encoded only where it has a value, so that adding
// a column or a model changes no other run's digest.
import {
  ESTIMATE_COLUMNS,
  type EstimateValues,
  isEarlierVersion,
  type ModelSummary,
} from "@chalkline/estimation/internal";
import { toCanonicalJson } from "./hash.ts";

const BASE_TEXT_COLUMNS = ["span", "level", "withheld"] as const;

const BASE_NUMBER_COLUMNS = [
  "year",
  "grade",
  "lastYear",
  "students",
  "raw",
  "rawSe",
  "estimate",
  "se",
  "reliability",
  "connectedSet",
  "lower",
  "upper",
  "percentile",
  "percentileLower",
  "percentileUpper",
  "probabilityAboveAverage",
  "scalePoints",
  "percentilePoints",
] as const;

const BASE_SUMMARY_FIELDS = new Set([
  "converged",
  "singular",
  "labels",
  "notes",
  "droppedTerms",
  "variances",
  "coefficients",
  "objective",
  "cells",
  "generalizability",
  "cohorts",
  "quartileChanges",
  "autocovariances",
  "diagnostics",
]);

const BASE_COLUMNS = new Set<string>(["unitId", ...BASE_TEXT_COLUMNS, ...BASE_NUMBER_COLUMNS]);
const ADDED_COLUMNS = ESTIMATE_COLUMNS.filter(({ name }) => !BASE_COLUMNS.has(name));

const NUMBER_BYTES = 8 * BASE_NUMBER_COLUMNS.length;
const numberBytes = new Uint8Array(NUMBER_BYTES);
const numberView = new DataView(numberBytes.buffer);

/**
 * The base numbers as little-endian doubles (null is all ones), then the base texts as a JSON array,
 * then any added columns that have a value as a canonical JSON object.
 */
export function encodeEstimate(estimate: EstimateValues, unitId: string | null): Buffer {
  let text = JSON.stringify([unitId, estimate.span, estimate.level, estimate.withheld]);
  let added: Record<string, unknown> | undefined;
  for (const { name } of ADDED_COLUMNS) if (estimate[name] != null) (added ??= {})[name] = estimate[name];
  if (added) text += toCanonicalJson(added);
  for (let index = 0; index < BASE_NUMBER_COLUMNS.length; index++) {
    const value = estimate[BASE_NUMBER_COLUMNS[index]];
    if (value === null) numberView.setBigInt64(8 * index, -1n);
    // Adding 0 turns −0, which neither JSON nor COPY keeps, into 0.
    else numberView.setFloat64(8 * index, value + 0, true);
  }
  const bytes = Buffer.allocUnsafe(NUMBER_BYTES + Buffer.byteLength(text));
  bytes.set(numberBytes);
  bytes.write(text, NUMBER_BYTES);
  return bytes;
}

/** The properties of `estimate` that `encodeEstimate` covers, as bundles and receipts hold them. */
export function selectHashedColumns(estimate: EstimateValues): EstimateValues {
  const columns = ESTIMATE_COLUMNS.filter(({ name }) => BASE_COLUMNS.has(name) || estimate[name] != null);
  return Object.fromEntries(columns.map(({ name }) => [name, estimate[name]])) as EstimateValues;
}

/** Sets the columns that were added after `engineVersion` to null, as that version's encoding lacks them. */
export function clearLaterColumns(
  estimates: readonly EstimateValues[],
  engineVersion: string,
): readonly EstimateValues[] {
  const later = ADDED_COLUMNS.filter(({ since }) => since && isEarlierVersion(engineVersion, since));
  const nulls = Object.fromEntries(later.map(({ name }) => [name, null]));
  return later.length === 0 ? estimates : estimates.map((estimate) => ({ ...estimate, ...nulls }));
}

const isEmpty = (value: unknown): boolean => value === null || (Array.isArray(value) && value.length === 0);

/** The fields of `summary` that its digest covers: all but the added ones that are null or an empty list. */
export function selectHashedSummary(summary: ModelSummary): object {
  return Object.fromEntries(
    Object.entries(summary).filter(([name, value]) => BASE_SUMMARY_FIELDS.has(name) || !isEmpty(value)),
  );
}
