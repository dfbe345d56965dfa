import { listSettings, STUDIES, type StudyDefinition } from "@chalkline/estimation/internal";
import type { FileRole } from "@chalkline/intake/internal";
import { type Command, Option } from "commander";
import { addFileOptions } from "../files/options.ts";
import type { StudyFlags } from "./study.ts";

const SCORE_FILES: FileRole[] = ["scores", "roster", "teachers", "schools"];

export function addStudyCommands(program: Command): void {
  const studies = program
    .command("study")
    .description("test how far estimates can be trusted, with no server or store");
  for (const study of STUDIES) addStudy(studies, study);
}

function addStudy(studies: Command, study: StudyDefinition): void {
  const command = studies
    .command(study.name)
    .description(study.description)
    .option("--json", "print the whole result as JSON, with the series for figures")
    .option("--settings <file>", "the study's settings, as JSON; the flags below override it")
    .action(async (flags: StudyFlags) => (await import("./study.ts")).printStudy(study, flags));
  if (study.needsData) {
    command.option(
      "--model <model[=file]>",
      "fit this model, with any settings from a JSON file, and study that run (may be repeated)",
      (model, previous: string[] = []) => [...previous, model],
    );
    addFileOptions(command, "source" in study.settings.shape ? [...SCORE_FILES, "ratings"] : SCORE_FILES);
  }
  for (const { name, description, byDefault } of listSettings(study)) {
    const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    const help =
      byDefault === null
        ? description
        : `${description} Default: ${JSON.stringify(byDefault).replace(/[[\]"]/g, "")}`;
    command.addOption(
      new Option(`--${flag} <value>`, help).helpGroup("Settings (lists are separated by commas):"),
    );
  }
}
