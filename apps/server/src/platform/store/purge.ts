import type { Store } from "./store.ts";

/**
 * Removes from the database's files the old versions of `RunResult`'s rows. A PostgreSQL server's
 * write-ahead log needs a superuser, and is left to its operator.
 */
export async function purgeReplacedResults({ db, embedded }: Store): Promise<void> {
  await db.$executeRaw`VACUUM FULL "RunResult"`;
  if (!embedded) return;
  // A recycled segment keeps its old bytes until it is reached, and a switch zeroes the rest of a segment.
  // Recycling moves a file ahead by at most the number of files, so two rounds pass through each.
  const [{ count }] = await db.$queryRaw<
    { count: number }[]
  >`SELECT count(*)::int AS count FROM pg_ls_waldir()`;
  for (let segment = 0; segment < 2 * (count + 1); segment++) {
    await db.$executeRaw`SELECT pg_logical_emit_message(false, 'purge', ''), pg_switch_wal()`;
    await db.$executeRaw`CHECKPOINT`;
  }
}
