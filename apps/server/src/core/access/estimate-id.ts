import type { Estimate } from "../../platform/database/prisma.ts";

type EstimateKey = Pick<Estimate, "runId" | "unitKey" | "span" | "year" | "grade">;

const PATTERN =
  /^([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})_([A-Z]-[\da-f]+)_([a-z-]+)_(\d{0,4})_(-?\d{1,3}|)$/;

/** Built from the unit's pseudonym, so that it is the same for every viewer and does not reveal the real id. */
export function formatEstimateId({ runId, unitKey, span, year, grade }: EstimateKey): string {
  return [runId, unitKey, span, year, grade].join("_");
}

export function parseEstimateId(id: string): EstimateKey | null {
  const parts = id.length < 200 ? PATTERN.exec(id) : null;
  if (!parts) return null;
  const [, runId, unitKey, span, year, grade] = parts;
  return { runId, unitKey, span, year: year ? Number(year) : null, grade: grade ? Number(grade) : null };
}
