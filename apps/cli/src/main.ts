import { ChalklineError, ENGINE_VERSION } from "@chalkline/estimation/internal";
import { Command } from "commander";
import { addDataCommands } from "./data/commands.ts";
import { addEstimateCommands } from "./estimate/commands.ts";
import { addEvidenceCommands } from "./evidence/commands.ts";
import { addFileCommands } from "./files/commands.ts";
import { addFitCommands } from "./fit/commands.ts";
import { addOperationCommands } from "./operations/commands.ts";
import { addReleaseCommands } from "./releases/commands.ts";
import { addProjectCommands } from "./project/commands.ts";
import { addRosterCommands } from "./rosters/commands.ts";
import { addSimulateCommands } from "./simulate/commands.ts";
import { addStudyCommands } from "./study/commands.ts";

const program = new Command("chalkline")
  .description("Teacher and school value-added estimates that can be explained, recomputed and traced.")
  .version(ENGINE_VERSION);

program.commandsGroup("On files, with no server:");
addEstimateCommands(program);
addProjectCommands(program);
addFitCommands(program);
addStudyCommands(program);
addFileCommands(program);
addSimulateCommands(program);
program.commandsGroup("On a store:");
addDataCommands(program);
addRosterCommands(program);
addReleaseCommands(program);
program.commandsGroup("For review:");
addEvidenceCommands(program);
program.commandsGroup("To operate a service:");
addOperationCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof ChalklineError ? `chalkline: ${error.message}` : error);
  process.exitCode = 1;
}
