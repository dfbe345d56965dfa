/** For each code whose id differs from others only in leading zeros, the codes of all such ids, its own included. */
export type ZeroPaddedIdGroups = ReadonlyMap<number, readonly number[]>;

export function findZeroPaddedIdGroups(ids: readonly string[]): ZeroPaddedIdGroups {
  const groups = new Map<number, number[]>();
  if (!ids.some((id) => id.startsWith("0"))) return groups;
  const byBareId = new Map<string, number[]>();
  const stripLeadingZeros = (id: string): string => (id.startsWith("0") ? id.replace(/^0+(?=.)/, "") : id);
  ids.forEach((id, code) => {
    if (stripLeadingZeros(id) !== id)
      byBareId.getOrInsertComputed(stripLeadingZeros(id), () => []).push(code);
  });
  ids.forEach((id, code) => byBareId.get(id)?.push(code));
  for (const codes of byBareId.values())
    if (codes.length > 1) for (const code of codes) groups.set(code, codes);
  return groups;
}
