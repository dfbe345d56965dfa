import type { FilePreview, QualityReport, Source } from "@chalkline/intake/internal";

type Cell = string | number | null;

function formatCount(value: number): string {
  return value.toLocaleString("en-US");
}

function formatPercent(part: number | null, whole: number): string {
  return part === null || whole === 0 ? "" : `${((100 * part) / whole).toFixed(1)}%`;
}

function roundSignificant(value: number | null | undefined): number | null {
  return value == null ? null : Number(value.toPrecision(5));
}

/** The first `textColumns` columns are left-aligned, and the rest right-aligned. */
function printTable(headers: readonly string[], rows: readonly Cell[][], textColumns: number): void {
  if (rows.length === 0) return;
  // Control characters in a file's text must not reach the terminal.
  const cells = [headers, ...rows].map((row) =>
    row.map((cell) => String(cell ?? "").replace(/\p{Cc}/gu, " ")),
  );
  const widths = headers.map((_, i) => cells.reduce((width, row) => Math.max(width, row[i].length), 0));
  const pad = (cell: string, i: number): string =>
    i < textColumns ? cell.padEnd(widths[i]) : cell.padStart(widths[i]);
  console.log(`${cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n")}\n`);
}

export function printSources(sources: readonly Source[]): void {
  const rows = sources.map(({ name, role, format, layout, rows }) => [
    name,
    role,
    format,
    layout,
    formatCount(rows),
  ]);
  printTable(["File", "Role", "Format", "Layout", "Rows"], rows, 4);
}

export function printQuality({
  tables,
  students,
  teachers,
  schools,
  tests,
  matches,
  warnings,
}: QualityReport): void {
  console.log(
    `Students: ${formatCount(students)}. Teachers: ${formatCount(teachers)}. Schools: ${formatCount(schools)}.\n`,
  );
  const accounting = tables.flatMap(({ role, rows, usable, setAside }) => [
    [role, "read", formatCount(rows)],
    ["", "usable", formatCount(usable)],
    ...setAside.map(({ reason, rows }) => ["", `set aside: ${reason}`, formatCount(rows)]),
  ]);
  printTable(["Records", "", "Rows"], accounting, 2);
  printTable(
    [
      "Subject",
      "Year",
      "Grade",
      "Rows",
      "Set aside",
      "Scored",
      "With prior",
      "Mean",
      "SD",
      "Lowest",
      "Highest",
      "At ceiling",
    ],
    tests.map(({ subject, year, grade, rows, setAside, scored, withPriorScore, distribution }) => [
      ...[
        subject,
        year,
        grade,
        formatCount(rows),
        formatCount(setAside),
        formatCount(scored),
        formatPercent(withPriorScore, scored),
      ],
      ...(["mean", "standardDeviation", "lowest", "highest"] as const).map((key) =>
        roundSignificant(distribution?.[key]),
      ),
      formatPercent(distribution?.atHighest ?? null, scored),
    ]),
    1,
  );
  printTable(
    ["Match", "Rows", "Matched", "Rate"],
    matches.map(({ description, rows, matched }) => [
      description,
      formatCount(rows),
      formatCount(matched),
      formatPercent(matched, rows),
    ]),
    1,
  );
  printTable(
    ["Warnings"],
    warnings.map((warning) => [warning]),
    1,
  );
}

export function printPreview({
  name,
  role,
  format,
  layout,
  headerLine,
  headers,
  columns,
  problems,
}: FilePreview): void {
  console.log(`${name}: ${role}, ${format}, ${layout} layout, header on line ${headerLine}\n`);
  const formatFields = (header: string): string =>
    [...new Set(columns.filter(({ column }) => column === header).map(({ field }) => field))].join(", ");
  const rows = headers.map(({ header, samples }) => [
    header,
    formatFields(header) || "(not kept)",
    samples.join(" | "),
  ]);
  printTable(["Column", "Read as", "First values"], rows, 3);
  printTable(
    ["Problems"],
    problems.map((problem) => [problem]),
    1,
  );
}
