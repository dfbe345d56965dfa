import type { OneRosterExport } from "./export.ts";

const SOURCED_ID = "sourcedId";

export interface IdMapper {
  /** `sourcedId`, `identifier`, or a type in `userIds`. */
  readonly type: string;
  readonly getId: (userId: string) => string;
}

/** Maps the users enrolled as `role` to the type of id that most often occurs in `knownIds`. */
export function createIdMapper(
  { users, enrolments }: OneRosterExport,
  role: string,
  knownIds: ReadonlySet<string>,
): IdMapper {
  const userIds = new Set(
    enrolments.flatMap((enrolment) => (enrolment.role === role ? enrolment.userId : [])),
  );
  const matchesByType = new Map([[SOURCED_ID, new Set<string>()]]);
  for (const userId of userIds) {
    for (const [type, id] of [[SOURCED_ID, userId], ...(users.get(userId)?.ids ?? [])])
      if (knownIds.has(id)) matchesByType.getOrInsertComputed(type, () => new Set()).add(id);
  }
  const [type, matches] = [...matchesByType].reduce((best, next) =>
    next[1].size > best[1].size ? next : best,
  );
  if (type === SOURCED_ID) return { type, getId: (userId) => userId };
  // A user without that type of id must not take the records of one who has it.
  const getId = (userId: string): string =>
    users.get(userId)?.ids.get(type) ?? (matches.has(userId) ? `${SOURCED_ID}-${userId}` : userId);
  return { type, getId };
}
