import { existsSync } from "node:fs";
import { join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { Command } from "commander";
import { reportWaiting, type StoreFlags, getStoreLocation, addDataOption } from "../store/options.ts";

async function backUpStore(flags: StoreFlags & { out: string }): Promise<void> {
  // Any other existing directory would be given a new store, and so an empty backup.
  if (!existsSync(join(flags.data, "keys"))) {
    throw new ChalklineError("NOT_FOUND", `There is no store in ${flags.data}.`);
  }
  const { withStoreClient } = await import("../store/client.ts");
  await withStoreClient(flags, (client) => client.download("/backup", flags.out));
  console.log(`Wrote ${flags.out}. It holds the store's keys, so guard it as you do the store.`);
}

async function restoreStore(file: string, flags: StoreFlags): Promise<void> {
  if (!existsSync(file)) throw new ChalklineError("NOT_FOUND", `There is no file ${file}.`);
  const { claimStore } = await import("@chalkline/server/store-session");
  const claim = await claimStore(getStoreLocation(flags), reportWaiting);
  const { restoreBackup } = await import("@chalkline/server/backup");
  const { createdAt } = await restoreBackup(claim, file);
  console.log(`Restored the store as it was at ${createdAt}. Check it with \`chalkline audit verify\`.`);
}

export function addBackupCommands(program: Command): void {
  addDataOption(program.command("backup"))
    .description("write the whole store, even while it is in use, to one file")
    .requiredOption("--out <file>", "the backup, a .tar.gz file")
    .action(backUpStore);
  addDataOption(program.command("restore <file>"))
    .description("fill a new store, embedded or on PostgreSQL, from a backup")
    .action(restoreStore);
}
