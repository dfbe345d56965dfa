import {
  CORE_SUBJECTS,
  findModel,
  getVariants,
  isPriorTermSubject,
  type Panel,
  UNIT_KIND_DEFINITIONS,
} from "@chalkline/estimation/internal";
import { type Correction as RowCorrection, normaliseSubjectList } from "@chalkline/intake/internal";
import type { Run } from "../../platform/database/prisma.ts";
import { readRunSettings } from "../runs/worker-api.ts";
import { listStudentLinks, listStudentRows, type StudentLink } from "./student-rows.ts";

type RunDescription = Pick<Run, "kind" | "name" | "subject" | "settings">;

function coversSubject(run: RunDescription, subject: string): boolean {
  return run.subject === "all" || (run.subject?.split("+").includes(subject) ?? false);
}

/** The links under which a corrected score is an outcome, or a prior score of a later outcome. */
function listScoreLinks(run: RunDescription, panel: Panel, change: RowCorrection): StudentLink[] {
  const model = findModel(run.name);
  const { secondLags, otherSubjectPrior, priorScores } = readRunSettings(run);
  const subject = normaliseSubjectList(change.subject, panel.ids.subjects);
  const testedYears = new Set(listStudentRows(panel, panel.scores, change.studentId).map(({ year }) => year));
  // A grade band follows a student for two years after the first score.
  const lagCount = secondLags === true || getVariants(model) ? 2 : 1;
  const laterYears = [...testedYears].filter((year) => year > change.year);
  const isPriorScore = (link: StudentLink): boolean => {
    if (priorScores === "all" || !CORE_SUBJECTS.includes(link.subject)) return laterYears.includes(link.year);
    const isPriorSubject =
      link.subject === subject || (otherSubjectPrior === true && CORE_SUBJECTS.includes(subject));
    return isPriorSubject && laterYears.slice(0, lagCount).includes(link.year);
  };
  return listStudentLinks(panel, model.unitKind, change.studentId).filter((link) =>
    link.year === change.year ? link.subject === subject || isPriorTermSubject(subject) : isPriorScore(link),
  );
}

/** The links that a correction added, removed or gave another share. */
function listChangedLinks(
  run: RunDescription,
  panels: readonly Panel[],
  { studentId }: RowCorrection,
): StudentLink[] {
  const { unitKind } = findModel(run.name);
  if (UNIT_KIND_DEFINITIONS[unitKind].linkSource !== "roster") return [];
  const links = panels.flatMap((panel) => listStudentLinks(panel, unitKind, studentId));
  const groups = Map.groupBy(links, ({ unitId, year, subject, share }) =>
    JSON.stringify([unitId, year, subject, share]),
  );
  return [...groups.values()].filter(({ length }) => length < panels.length).flat();
}

/** The ids of the units of `run` whose own rows differ between `earlier` and `corrected`, sorted. */
export function listAffectedUnitIds(
  run: RunDescription,
  { earlier, corrected }: Readonly<Record<"earlier" | "corrected", Panel>>,
  changes: readonly RowCorrection[],
): string[] {
  const links = changes.flatMap((change) =>
    change.kind === "score"
      ? listScoreLinks(run, corrected, change)
      : listChangedLinks(run, [earlier, corrected], change),
  );
  return [
    ...new Set(links.filter(({ subject }) => coversSubject(run, subject)).map(({ unitId }) => unitId)),
  ].sort();
}
