import * as fc from "fast-check";
import { expect } from "vitest";

/** Generates copies of `original` with one byte changed, removed or inserted, or truncated. */
export function corruptBytes(original: Uint8Array, from = 0, to = original.length): fc.Arbitrary<Buffer> {
  const offset = fc.noBias(fc.integer({ min: from, max: to - 1 }));
  const kind = fc.constantFrom("change", "change", "remove", "add", "cut");
  return fc.tuple(kind, offset, fc.integer({ min: 1, max: 255 })).map(([kind, at, byte]) => {
    const [before, after] = [original.subarray(0, at), original.subarray(at + 1)];
    if (kind === "change") return Buffer.concat([before, Buffer.of(original[at] ^ byte), after]);
    if (kind === "add") return Buffer.concat([before, Buffer.of(byte, original[at]), after]);
    return Buffer.concat(kind === "remove" ? [before, after] : [before]);
  });
}

export const VERIFICATION_ERROR = expect.objectContaining({ code: "VERIFICATION_FAILED" });
