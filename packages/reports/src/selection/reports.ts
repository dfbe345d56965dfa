import { CORE_SUBJECTS, findModel, type ModelPresentation } from "@chalkline/estimation/internal";
import { compareNaturally } from "../format.ts";
import type { Report, UnitKind } from "../types.ts";

/** A forecast rests on a teacher's other years, so neighbouring years share most of their data. */
export function isForecast({ name }: Pick<Report, "name">): boolean {
  return findModel(name).presentation.isForecast;
}

/** Whether the report's model declares `section` of its details for display. */
export function hasSection(
  { name }: Pick<Report, "name">,
  section: ModelPresentation["sections"][number],
): boolean {
  return findModel(name).presentation.sections.includes(section);
}

/** Whether the report's model rates units of `unitKind`. */
export function hasUnitKind({ name }: Pick<Report, "name">, unitKind: UnitKind): boolean {
  return findModel(name).unitKind.toUpperCase() === unitKind;
}

/** Sorts by the model's declared priority, then by subject with math and reading first, then newest first. */
export function sortByPreference<Run extends Report>(reports: readonly Run[]): Run[] {
  const getPriority = ({ name }: Report): number => findModel(name).presentation.priority;
  const isCore = ({ subject }: Report): boolean => CORE_SUBJECTS.includes(subject ?? "");
  return reports.toSorted(
    (a, b) =>
      getPriority(a) - getPriority(b) ||
      Number(isCore(b)) - Number(isCore(a)) ||
      compareNaturally(a.subject ?? "", b.subject ?? "") ||
      compareNaturally(b.finishedAt ?? "", a.finishedAt ?? ""),
  );
}

export function chooseReport<Run extends Report>(
  reports: readonly Run[],
  id: string | undefined,
): Run | undefined {
  return reports.find((report) => report.id === id) ?? sortByPreference(reports).at(0);
}

export function selectPreferredBySubject<Run extends Report>(reports: readonly Run[]): Run[] {
  return sortByPreference(reports).filter(
    (report, _, all) => report === all.find(({ subject }) => subject === report.subject),
  );
}

/** A composite's subject is `all`, or several joined by `+`. */
export function hasOneSubject({ subject }: Pick<Report, "subject">): boolean {
  return subject !== null && subject !== "all" && !subject.includes("+");
}
