import { type Command, InvalidArgumentError } from "commander";
import { addFileOptions } from "../files/options.ts";
import type { ProjectFlags } from "./project.ts";

function parseNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number.");
}

export function addProjectCommands(program: Command): void {
  const project = program
    .command("project")
    .description("compute each student's chance of reaching a cut score on a later test")
    .option("--subject <subject>", "the later test's subject (default: math)")
    .option("--grade <grade>", "its grade (default: each student's next)", parseNumber)
    .option("--cut-score <score>", "the score to reach in that grade", parseNumber)
    .option("--level <name>", "or the achievement level to reach (default: Proficient)")
    .option(
      "--cut-scores <file>",
      "where levels start: subject, grade, level, cut_score (default: from the scores)",
    )
    .option("--settings <file>", "further settings, as JSON; `chalkline models projection` lists them")
    .requiredOption("--out <directory>", "where to write the projections, summary and lineage")
    .action(async (flags: ProjectFlags) => (await import("./project.ts")).runProject(flags));
  addFileOptions(project, ["scores"]);
}
