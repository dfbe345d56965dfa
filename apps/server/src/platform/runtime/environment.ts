import { ChalklineError } from "@chalkline/estimation/internal";

/** A number from the environment, or undefined if it is not set. */
export function readPositiveSetting(name: string): number | undefined {
  const text = process.env[name];
  if (!text) return undefined;
  if (Number(text) > 0) return Number(text);
  throw new ChalklineError("INVALID_SETTINGS", `${name} must be a positive number.`);
}
