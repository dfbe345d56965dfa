import { listSettings, simulationSettings, type SimulationSettings } from "@chalkline/estimation/internal";
import type { Command } from "commander";

export function addSimulateCommands(program: Command): void {
  const command = program
    .command("simulate")
    .description("write a simulated district's files, with its true effects")
    .requiredOption("--out <directory>", "where to write them")
    .action(async ({ out, ...settings }: SimulationSettings & { out: string }) =>
      (await import("./simulate.ts")).writeSimulation(settings, out),
    );
  for (const { name, description, byDefault } of listSettings({ settings: simulationSettings })) {
    const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    command.option(`--${flag} <number>`, description, Number, byDefault as number);
  }
}
