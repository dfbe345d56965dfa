import type { Panel } from "../../panel/index.ts";
import type { SourceRun, StudyInput, Trace } from "../../registry/index.ts";
import type { StudyUnitKind } from "./fields.ts";
import { throwInsufficientData } from "./skipped-analyses.ts";
import { buildAnnualHistories, getRunRatings, type History } from "./ratings.ts";
import {
  resolveAnnualRun,
  getDefaultSubject,
  selectImportedRatings,
  shouldReadRatingsFile,
  requirePanel,
  rerun,
  listRunSubjects,
  type SourceSettings,
} from "./source.ts";

/** Units' annual results in one subject, from a run or from a ratings file. */
export interface AnnualResults {
  readonly panel: Panel;
  /** Null for a ratings file. */
  readonly run: SourceRun | null;
  readonly unitKind: StudyUnitKind;
  readonly subject: string;
  readonly labels: string[];
  readonly histories: History[];
  readonly otherSubjects: readonly string[];
  readonly loadSubject: (subject: string) => History[];
}

export function loadAnnualResults(input: StudyInput, settings: SourceSettings, trace: Trace): AnnualResults {
  const panel = requirePanel(input);
  const listOtherSubjects = (subjects: readonly string[]): string[] =>
    panel.ids.subjects.filter((name) => !subjects.includes(name));
  if (shouldReadRatingsFile(input, settings.source, "scores")) {
    const subject = settings.subject ?? getDefaultSubject(panel);
    const loadSubject = (name: string): History[] =>
      buildAnnualHistories(selectImportedRatings(panel, name, trace), name);
    const histories = loadSubject(subject);
    return {
      panel,
      run: null,
      unitKind: "rated",
      subject,
      labels: [],
      histories,
      otherSubjects: listOtherSubjects([subject]),
      loadSubject,
    };
  }
  const run = resolveAnnualRun(input, settings, trace);
  const { unitKind, subject, summary } = run.result;
  const ratings = getRunRatings(run.result);
  if (ratings.length === 0)
    throwInsufficientData(`A ${run.model} run has no unshrunk annual effects. Use a ${unitKind}-year run.`);
  return {
    panel,
    run,
    unitKind,
    subject,
    labels: summary.labels,
    histories: buildAnnualHistories(ratings, subject),
    otherSubjects: listOtherSubjects(listRunSubjects(run, panel)),
    loadSubject: (name) =>
      buildAnnualHistories(getRunRatings(rerun(input, run, { subject: name }, trace).result), name),
  };
}
