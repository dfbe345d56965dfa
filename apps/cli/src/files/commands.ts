import type { Command } from "commander";
import { printJson, createProgressReporter } from "../output/print.ts";
import type { FileFlags } from "./flags.ts";
import { addFileOptions, buildFileRequest, loadFiles } from "./options.ts";
import { printPreview, printQuality, printSources } from "./quality-text.ts";

interface CheckFlags extends FileFlags {
  readonly json?: boolean;
  readonly preview?: boolean;
  readonly setAside?: string;
  readonly classes?: string;
}

interface ConvertFlags extends FileFlags {
  readonly out: string;
  readonly parquet?: boolean;
}

export function addFileCommands(program: Command): void {
  const addFilesCommand = (name: string, description: string): Command =>
    addFileOptions(program.command(name).description(description)).option(
      "--subject <subject>",
      "the subject of a score file in the SGP wide layout",
    );

  addFilesCommand("check", "read a set of files and print its quality report; nothing is stored")
    .option("--set-aside <file>", "write the rows set aside, with file, line and reason (.csv or .parquet)")
    .option("--classes <file>", "write how each OneRoster class was classified (.csv or .parquet)")
    .option("--json", "print the report, the sources and the lineage as JSON")
    .option("--preview", "only show how each file's columns would be read")
    .action((flags: CheckFlags) => (flags.preview ? previewFiles(flags) : checkFiles(flags)));

  addFilesCommand("convert", "write the usable rows of a set of files in Chalkline's own layout")
    .requiredOption("--out <directory>", "where to write scores.csv, roster.csv and so on")
    .option("--parquet", "write Parquet in place of CSV")
    .action(convertFiles);
}

async function previewFiles(flags: CheckFlags): Promise<void> {
  const { previewFile } = await import("@chalkline/intake/internal");
  const { files } = await buildFileRequest(flags);
  const previews = await Promise.all(files.map((file) => previewFile(file, flags.encoding)));
  if (flags.json) printJson(previews);
  else previews.forEach(printPreview);
}

async function checkFiles(flags: CheckFlags): Promise<void> {
  const { readPanel, buildOutputTable, buildSetAsideTable, writeTable } =
    await import("@chalkline/intake/internal");
  const { rejectOverwritingInputs } = await import("./panel-files.ts");
  const { files, options } = await buildFileRequest(flags);
  rejectOverwritingInputs(files, [flags.setAside ?? [], flags.classes ?? []].flat());
  const { panel, sources, lineage, quality, classes } = await readPanel(
    files,
    options,
    createProgressReporter(),
  );
  if (flags.setAside !== undefined) await writeTable(buildSetAsideTable(panel), flags.setAside);
  if (flags.classes !== undefined) {
    const table = buildOutputTable(classes, {
      class_id: ({ classId }) => classId,
      title: ({ title }) => title,
      subjects: ({ subjects }) => subjects.join(", "),
      basis: ({ basis }) => basis,
      evidence: ({ evidence }) => evidence,
    });
    await writeTable(table, flags.classes);
  }
  if (flags.json) return printJson({ sources, lineage, quality });
  printSources(sources);
  printQuality(quality);
}

async function convertFiles(flags: ConvertFlags): Promise<void> {
  const { getPanelFilePath, writePanelFiles } = await import("@chalkline/intake/internal");
  const { rejectOverwritingInputs } = await import("./panel-files.ts");
  const format = flags.parquet ? "parquet" : "csv";
  const { files } = await buildFileRequest(flags);
  const { panel } = await loadFiles(flags);
  rejectOverwritingInputs(
    files,
    files.map(({ role }) => getPanelFilePath(panel, flags.out, role, format)),
  );
  for (const { path } of await writePanelFiles(panel, flags.out, format)) console.log(path);
}
