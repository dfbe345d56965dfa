import { ChalklineError } from "@chalkline/estimation/internal";
import type * as z from "zod";
import { toDotPath } from "zod/v4/core";

export function throwVerificationError(message: string): never {
  throw new ChalklineError("VERIFICATION_FAILED", message);
}

/** Reads JSON that someone may have altered. `subjectName` names it in the error message. */
export function parseEvidence<Schema extends z.ZodType>(
  schema: Schema,
  json: string,
  subjectName: string,
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    return throwVerificationError(`${subjectName} is not valid JSON.`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  return throwVerificationError(`${subjectName} is malformed at "${toDotPath(path)}": ${message}.`);
}
