import { ChalklineError } from "@chalkline/estimation/internal";
import type { Context } from "../../core/access/context.ts";
import type { PageSource } from "../../platform/graphql/connection.ts";
import type { Prisma, Transaction } from "../../platform/database/prisma.ts";
import type { ResultCheck } from "../replay/index.ts";

const RELATIONS = { result: true, events: { orderBy: { position: "asc" } } } as const;

export type ReleaseRow = Prisma.ReleaseGetPayload<{ include: typeof RELATIONS }>;

/** One planned run, as stored in `ReleaseResult.entries`. */
export interface ReleaseEntry {
  readonly model: string;
  readonly subject: string | null;
  readonly variant: string | null;
  /** Null if it could not be rated, and `reason` then says why. */
  readonly runId: string | null;
  readonly reason: string | null;
  readonly checks: readonly ResultCheck[];
  /** The digest of the run's rows as they were stored. */
  readonly rowsDigest: string | null;
}

export function readEntries({ result }: ReleaseRow): ReleaseEntry[] {
  return JSON.parse(result?.entries ?? "[]") as ReleaseEntry[];
}

export function findEvent(
  { events }: ReleaseRow,
  change: ReleaseRow["events"][number]["change"],
): ReleaseRow["events"][number] | undefined {
  return events.findLast((event) => event.change === change);
}

/** The end of the appeals window. Null until the release is published. */
export function getAppealsDeadline({ events }: ReleaseRow): Date | null {
  return events.findLast(({ appealsCloseAt }) => appealsCloseAt !== null)?.appealsCloseAt ?? null;
}

export function isOpenToAppeals(release: ReleaseRow): boolean {
  return !findEvent(release, "withdrawn") && Date.now() < (getAppealsDeadline(release)?.getTime() ?? 0);
}

/** Loads a release with no scope check. An id from a request goes through `getRelease`. */
export async function fetchRelease(db: Transaction, id: string): Promise<ReleaseRow> {
  const release = await db.release.findUnique({ where: { id }, include: RELATIONS });
  if (release) return release;
  throw new ChalklineError("NOT_FOUND", `There is no release ${id}.`);
}

/** The releases in scope, newest first. A restricted role's are the published ones with an estimate in scope. */
export async function listReleases(
  { scope, store: { db } }: Context,
  condition: Prisma.ReleaseWhereInput,
): Promise<PageSource<ReleaseRow>> {
  const scopeFilter = scope.rowPolicy.isRestricted ? { id: { in: await scope.listReleaseIds() } } : {};
  const where = { AND: [scopeFilter, condition] };
  return {
    countRows: () => db.release.count({ where }),
    loadRows: (skip, take) =>
      db.release.findMany({
        where,
        include: RELATIONS,
        orderBy: [{ createdAt: "desc" }, { id: "asc" }],
        skip,
        take,
      }),
  };
}

export async function findRelease(
  context: Context,
  condition: Prisma.ReleaseWhereInput,
): Promise<ReleaseRow | null> {
  return (await (await listReleases(context, condition)).loadRows(0, 1)).at(0) ?? null;
}

export async function getRelease(context: Context, id: string): Promise<ReleaseRow> {
  return (await findRelease(context, { id })) ?? context.scope.throwNotFound("release");
}
