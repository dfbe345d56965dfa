import { type ReasonCount, SET_ASIDE_REASONS, USABLE } from "@chalkline/estimation/internal";

export type Reason = Exclude<(typeof SET_ASIDE_REASONS)[number], "">;

export function getReasonCode(reason: Reason): number {
  return SET_ASIDE_REASONS.indexOf(reason);
}

const ALL_USABLE = Buffer.alloc(2 ** 10, USABLE);

/** Row counts indexed by reason code. */
export function tallyReasons(setAside: Uint8Array): Uint32Array {
  const rows = new Uint32Array(SET_ASIDE_REASONS.length);
  for (let start = 0; start < setAside.length; start += ALL_USABLE.length) {
    const chunk = setAside.subarray(start, start + ALL_USABLE.length);
    if (ALL_USABLE.equals(chunk)) rows[USABLE] += chunk.length;
    else for (let row = 0; row < chunk.length; row++) rows[chunk[row]]++;
  }
  return rows;
}

export function listReasonCounts(tally: ArrayLike<number>): ReasonCount[] {
  return SET_ASIDE_REASONS.map((reason, code) => ({ reason, rows: tally[code] })).filter(
    ({ rows }, code) => code !== USABLE && rows > 0,
  );
}
