import { formatTruncatedList } from "../diagnostics/file-error.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import type { ClassGroup } from "../layouts/source.ts";
import type { SchoolClass } from "./export.ts";

const MAX_CLASS_GROUPS = 1000;

/** How one OneRoster class was classified. Its title may hold a teacher's name. */
export interface ClassifiedClass {
  readonly classId: string;
  readonly title: string;
  /** The tested subjects that it counts for. */
  readonly subjects: string[];
  readonly basis: string;
  readonly evidence: string;
}

/** Records the counts by subject and basis in `log`, and returns every class. */
export function reportClasses(classes: ReadonlyMap<string, SchoolClass>, log: IntakeLog): ClassifiedClass[] {
  const classified = [...classes].map(([classId, { title, subjects, basis, evidence }]) => ({
    ...{ classId, title, basis, evidence },
    subjects: [...subjects],
  }));
  const groups = Map.groupBy(
    classified,
    ({ subjects, basis }) => `${subjects.join(" and ") || "untested"}, by ${basis}`,
  );
  const counts = [...groups]
    .map(([name, { length }]) => [name, length] as const)
    .sort(([a], [b]) => a.localeCompare(b));
  const testedCount = classified.filter(({ subjects }) => subjects.length > 0).length;
  log.record({
    name: "classify-classes",
    description:
      "Took each class's subject from its codes, its listed subjects, its course or else its title.",
    rowsIn: classified.length,
    rowsOut: testedCount,
    excluded: [{ reason: "untested subject", rows: classified.length - testedCount }],
    details: Object.fromEntries(counts),
  });
  const byTitle = counts.filter(([name]) => name.endsWith("title"));
  if (classified.some(({ subjects, basis }) => subjects.length > 0 && basis.endsWith("title"))) {
    log.warn(
      `Some classes have no subject code or subject, so titles decided (${formatTruncatedList(byTitle.map(([name, count]) => `${name}: ${count}`))}). ` +
        "Review the list of classes (check --classes, or the dataset's page).",
    );
  }
  return classified;
}

/** The largest groups of classes that the same text classified. */
export function groupClasses(classes: readonly ClassifiedClass[]): ClassGroup[] {
  const groups = Map.groupBy(classes, ({ basis, evidence, subjects }) =>
    JSON.stringify([basis, evidence, subjects]),
  );
  return [...groups.values()]
    .map(([{ basis, evidence, subjects }, ...others]) => ({
      basis,
      evidence,
      subjects,
      classes: others.length + 1,
    }))
    .sort((a, b) => b.classes - a.classes || a.evidence.localeCompare(b.evidence))
    .slice(0, MAX_CLASS_GROUPS);
}
