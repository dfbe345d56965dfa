import { ChalklineError } from "@chalkline/estimation/internal";
import type { Command } from "commander";
import { getStoreLocation, addDataOption } from "../store/options.ts";
import { addBackupCommands } from "./backup-commands.ts";
import { type ServiceFlags, addServeOptions, addWorkerOptions } from "./service-options.ts";
import { addTokenCommands } from "./token-commands.ts";
import { addUserCommands } from "./user-commands.ts";

async function runServer(flags: ServiceFlags): Promise<void> {
  if (flags.jobs === 0 && !getStoreLocation(flags).databaseUrl) {
    throw new ChalklineError(
      "INVALID_SETTINGS",
      "With the embedded database, no other process could do the jobs.",
    );
  }
  const { runService } = await import("./service.ts");
  await runService(flags, ({ url }) => console.log(`Chalkline is listening on ${url}`));
}

async function runWorker(flags: ServiceFlags): Promise<void> {
  if (!getStoreLocation(flags).databaseUrl) {
    throw new ChalklineError(
      "INVALID_SETTINGS",
      "A worker needs DATABASE_URL. With the embedded database, `serve` does the jobs itself.",
    );
  }
  const { runService } = await import("./service.ts");
  await runService(flags, () => console.log("Chalkline is waiting for jobs."));
}

export function addOperationCommands(program: Command): void {
  addServeOptions(addDataOption(program.command("serve")))
    .description("serve the GraphQL API and the portal")
    .action(runServer);
  addWorkerOptions(addDataOption(program.command("worker")))
    .description("do imports and runs for the servers that share a PostgreSQL database")
    .action(runWorker);
  addUserCommands(program);
  addTokenCommands(program);
  addBackupCommands(program);
}
