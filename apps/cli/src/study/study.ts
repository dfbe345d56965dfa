import {
  ChalklineError,
  listModelColumns,
  parseSettings,
  runModel,
  runStudy,
  type StudyDefinition,
  listStudyColumns,
} from "@chalkline/estimation/internal";
import { type LoadedPanel, normaliseSubjectList } from "@chalkline/intake/internal";
import { computeJsonDigest } from "@chalkline/ledger/internal";
import { readSettingsFile } from "../files/settings-file.ts";
import type { FileFlags } from "../files/flags.ts";
import { loadFiles } from "../files/options.ts";
import { printJson, createProgressReporter } from "../output/print.ts";
import { formatStudy } from "./format-study.ts";
import { parseSettingFlags } from "./setting-flags.ts";

export interface StudyFlags extends FileFlags {
  readonly json?: boolean;
  readonly settings?: string;
  readonly model?: string[];
}

interface ModelRequest {
  readonly name: string;
  readonly settings: Record<string, unknown>;
}

export async function printStudy(study: StudyDefinition, flags: StudyFlags): Promise<void> {
  const input = { ...(await readSettingsFile(flags.settings)), ...parseSettingFlags(study, flags) };
  const settings = parseSettings(study.settings, input);
  const models = await Promise.all((flags.model ?? []).map((flag) => readModel(flag, settings.subject)));
  const loaded = study.needsData ? await loadData(study, flags, settings, models) : undefined;

  const report = createProgressReporter();
  const runs = loaded
    ? models.map((model) =>
        runModel(model.name, loaded.panel, normaliseSubjectSetting(model.settings, loaded), report),
      )
    : [];
  const { result, lineage, ...run } = runStudy(
    study.name,
    { panel: loaded?.panel, runs },
    normaliseSubjectSetting(settings, loaded),
    report,
  );
  if (!flags.json) return console.log(formatStudy(study, result));
  const steps = [...(loaded?.lineage ?? []), ...runs.flatMap((each) => each.lineage), ...lineage];
  printJson({ ...run, digest: computeJsonDigest(result), ...result, lineage: steps });
}

async function loadData(
  study: StudyDefinition,
  flags: StudyFlags,
  settings: Record<string, unknown>,
  models: readonly ModelRequest[],
): Promise<LoadedPanel> {
  if (!flags.scores && !flags.ratings) {
    const ratings = "source" in settings ? ", or a ratings file with --ratings" : "";
    throw new ChalklineError(
      "INVALID_INPUT",
      `The ${study.name} study needs a score file with --scores${ratings}.`,
    );
  }
  return loadFiles(flags, [
    ...listStudyColumns(settings),
    ...models.flatMap((model) => listModelColumns(model.name, model.settings)),
  ]);
}

/** `teacher-year`, or `teacher-year=settings.json`. */
async function readModel(flag: string, subject: unknown): Promise<ModelRequest> {
  const [name, path] = flag.split(/=(.*)/s) as [string, string?];
  return {
    name,
    settings: { subject: subject ?? undefined, ...(await readSettingsFile(path)) },
  };
}

function normaliseSubjectSetting(
  settings: Record<string, unknown>,
  loaded: LoadedPanel | undefined,
): Record<string, unknown> {
  const { subject } = settings;
  return typeof subject === "string"
    ? { ...settings, subject: normaliseSubjectList(subject, loaded?.panel.ids.subjects) }
    : settings;
}
