import { capitalise, compareNaturally } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { Badge } from "../components/content.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { formatTeacherName, type RosterSchool, type RosterStudent } from "./queries.ts";
import { buildShareFieldName, convertToPercent } from "./share-fields.ts";

export type LinkRow = RosterStudent & RosterStudent["links"][number];

export function listLinkRows(students: readonly RosterStudent[]): LinkRow[] {
  const formatSortKey = (row: LinkRow): string =>
    [row.subject, row.classId, row.name, row.studentId].join(" ");
  return students
    .flatMap((student) => student.links.map((link) => ({ ...student, ...link })))
    .sort((a, b) => compareNaturally(formatSortKey(a), formatSortKey(b)));
}

export function formatStudentLabel({ name, studentId }: RosterStudent): string {
  return name === null ? studentId : `${name} (${studentId})`;
}

function describeChange({ share, importedShare, changedBy }: LinkRow): string {
  if (share === importedShare) return "";
  if (importedShare === 0) return `Added by ${changedBy}`;
  return `${share === 0 ? "Removed" : `Changed from ${convertToPercent(importedShare)}%`} by ${changedBy}`;
}

interface LinkTableProps {
  readonly title: string;
  readonly school: RosterSchool;
  readonly rows: readonly LinkRow[];
  readonly editable: boolean;
  readonly showTeacher?: boolean;
}

/** Links with their shares. If `editable`, it belongs in a form whose action calls `readChangedLinks`. */
export function LinkTable({ title, school, rows, editable, showTeacher }: LinkTableProps): ReactNode {
  const renderShareInput = (row: LinkRow): ReactNode => {
    const name = buildShareFieldName(row, row.share);
    return (
      <input
        key={name}
        name={name}
        className="percent-input"
        type="number"
        min={0}
        max={100}
        step="any"
        required
        defaultValue={convertToPercent(row.share)}
        aria-label={`Share of ${formatStudentLabel(row)} in ${row.subject} for ${formatTeacherName(school, row.teacherId)}`}
      />
    );
  };
  const teacherColumn: Column<LinkRow> = {
    header: "Teacher",
    value: (row) => formatTeacherName(school, row.teacherId),
  };
  const columns: Column<LinkRow>[] = [
    { header: "Student", value: formatStudentLabel },
    { header: "Subject", value: ({ subject }) => capitalise(subject) },
    showTeacher ? teacherColumn : { header: "Class", value: ({ classId }) => classId, priority: "secondary" },
    {
      header: "Share, %",
      numeric: true,
      value: ({ share }) => convertToPercent(share),
      ...(editable && { cell: renderShareInput }),
    },
    {
      header: "All teachers, %",
      numeric: true,
      cell: ({ status, totalShare }) => (
        <span className="wrapping">
          {status !== "CLAIMED" && (
            <Badge tone="caution">{status === "UNCLAIMED" ? "Unclaimed" : "Over-claimed"}</Badge>
          )}{" "}
          {convertToPercent(totalShare)}
        </span>
      ),
    },
    { header: "Change", value: describeChange, priority: "secondary" },
  ];
  return <Table title={title} rows={rows} columns={columns} downloadHref={null} />;
}
