import { Z_95 } from "@chalkline/estimation/internal";
import { formatPlural, formatSchoolYear } from "../format.ts";
import { MIN_GROUP_SIZE, TOTAL_DIMENSION } from "../suppression/index.ts";
import { classifyGroup, describeAchievement, formatGroupName, formatSubjectName } from "../wording/index.ts";
import { type TableRow, writeIntervalTable } from "./interval-table.ts";
import { type PageWriter, SMALL } from "./page-writer.ts";
import type { PrintedEstimate, PrintedGroup } from "./types.ts";

function buildRow(group: PrintedGroup): TableRow {
  const label = formatGroupName(group);
  if (!group.values) return { label, result: "Not shown" };
  const { growth, se, students } = group.values;
  const interval =
    se === null ? { lower: null, upper: null } : { lower: growth - Z_95 * se, upper: growth + Z_95 * se };
  const { label: level, colour } = classifyGroup(interval);
  return {
    label,
    result: { value: growth, ...interval, level, colour, sampleSize: formatPlural(students, "student") },
  };
}

/** Whether subtracting the printed `estimates` from the total of `groups` could leave a group under the minimum. */
function hasSmallRemainder(groups: readonly PrintedGroup[], estimates: readonly PrintedEstimate[]): boolean {
  return estimates.some(
    ({ span, year, students }) => span === "YEAR" && year === groups[0].year && students < MIN_GROUP_SIZE,
  );
}

/** The `groups` of one subject and year. `estimates` are the unit's own in that subject. */
export function writeGroups(
  writer: PageWriter,
  groups: readonly PrintedGroup[],
  estimates: readonly PrintedEstimate[],
): void {
  const [{ subject, year }] = groups;
  writer.writeHeading(`${formatSubjectName(subject)}: student groups, ${formatSchoolYear(year)}`);
  if (hasSmallRemainder(groups, estimates))
    return writer.writeParagraph(
      `Not shown, because the groups would give away a grade of fewer than ${MIN_GROUP_SIZE} students.`,
    );
  const achievement = groups.find(({ dimension }) => dimension === TOTAL_DIMENSION)?.values?.achievement;
  if (achievement != null) writer.writeParagraph(`Achievement. ${describeAchievement(achievement)}`);
  writeIntervalTable(writer, "Group", groups.map(buildRow));
  writer.writeParagraph(
    "Thirds are by students' scores the year before. Each group is a plain average of its students, with no pull toward the average. With this many groups, one can stand out by chance.",
    SMALL,
  );
}
