import { MISSING, USABLE } from "@chalkline/estimation/internal";
import { type Cells, type RecordBatch, buildTextCells } from "../assemble/record-batch.ts";
import { getReasonCode } from "../assemble/reasons.ts";
import { convertToBatch, getColumn, getLabels, type Table } from "../assemble/table.ts";
import type { CellValue } from "../cells/cell.ts";

export interface StudentKey {
  readonly studentId: string;
  readonly year: number;
  readonly subject: string;
}

/** A row as it stands after the corrections so far. */
export interface EditedRow {
  readonly values: ReadonlyMap<string, CellValue>;
  readonly isUsable: boolean;
  /** Sets the row aside as corrected. */
  markCorrected(): void;
}

interface AddedRow {
  readonly line: number;
  readonly values: ReadonlyMap<string, CellValue>;
  setAside: number;
}

/** Changes a copy of the scores or the roster. No row is lost: a changed one is set aside, and a new one added. */
export class TableEditor {
  private readonly setAside: Uint8Array;
  private readonly added: AddedRow[] = [];
  private readonly addedByStudent = new Map<CellValue | undefined, AddedRow[]>();
  private firstRowByStudent?: Map<string, number>;
  private rowsByTeacher?: Map<string, number[]>;

  constructor(private readonly table: Table) {
    this.setAside = table.setAside.slice();
  }

  /** The newest first. */
  findRows({ studentId, year, subject }: StudentKey): EditedRow[] {
    const corrected = getReasonCode("corrected");
    const added = (this.addedByStudent.get(studentId) ?? []).toReversed().map((row) => ({
      values: row.values,
      isUsable: row.setAside === USABLE,
      markCorrected: () => void (row.setAside = corrected),
    }));
    const earlier = this.findStudentRows(studentId).map((row) => ({
      values: this.getRowValues(row),
      isUsable: this.setAside[row] === USABLE,
      markCorrected: () => void (this.setAside[row] = corrected),
    }));
    return [...added, ...earlier].filter(
      ({ values }) =>
        values.get("student_id") === studentId &&
        values.get("year") === year &&
        values.get("subject") === subject,
    );
  }

  /** The class that a teacher has in a year and subject. Of several, the largest. */
  findLargestClass(teacherId: string, { year, subject }: StudentKey): string | null {
    const { table } = this;
    const classes = table.columns.get("class_id");
    if (classes === undefined || !table.columns.has("teacher_id")) return null;
    const [years, subjects] = [getColumn(table, "year"), getColumn(table, "subject")];
    const subjectCode = getLabels(table, "subject").indexOf(subject);
    const sizes = new Map<number, number>();
    for (const row of this.findTeacherRows(teacherId)) {
      if (years[row] !== year || subjects[row] !== subjectCode || table.setAside[row] !== USABLE) continue;
      sizes.set(classes[row], (sizes.get(classes[row]) ?? 0) + 1);
    }
    const [largest] = [...sizes].sort(([a, sizeA], [b, sizeB]) => sizeB - sizeA || a - b);
    return getLabels(table, "class_id")[largest?.[0]] ?? null;
  }

  add(line: number, base: ReadonlyMap<string, CellValue>, changes: Record<string, CellValue>): void {
    const row = { line, values: new Map([...base, ...Object.entries(changes)]), setAside: USABLE };
    this.added.push(row);
    this.addedByStudent.getOrInsertComputed(row.values.get("student_id"), () => []).push(row);
  }

  /** The added rows are lines of the file numbered `file`. */
  buildBatches(file: number): RecordBatch[] {
    const { added, table } = this;
    const buildCells = (field: string): Cells => {
      const values = added.map((row) => row.values.get(field) ?? null);
      if (table.labels.has(field) || values.some((value) => typeof value === "string")) {
        return buildTextCells(values.length, (row) => values[row] as string | null);
      }
      return { values: values.map((value) => (value as number | null) ?? NaN) };
    };
    const fields = added.flatMap(({ values }) =>
      [...values.keys()].filter((field) => values.get(field) !== null),
    );
    const additions = {
      file,
      line: new Uint32Array(added.map(({ line }) => line)),
      setAside: new Uint8Array(added.map(({ setAside }) => setAside)),
      columns: new Map([...new Set(fields)].map((field) => [field, buildCells(field)])),
    };
    return [convertToBatch({ ...table, setAside: this.setAside }), additions];
  }

  private findStudentRows(studentId: string): number[] {
    const students = getColumn(this.table, "student_id");
    if (this.firstRowByStudent === undefined) {
      const ids = getLabels(this.table, "student_id");
      this.firstRowByStudent = new Map();
      for (let row = 0; row < students.length; row++) {
        if (students[row] !== MISSING && students[row] !== students[row - 1])
          this.firstRowByStudent.set(ids[students[row]], row);
      }
    }
    const first = this.firstRowByStudent.get(studentId);
    const rows: number[] = [];
    if (first !== undefined) for (let row = first; students[row] === students[first]; row++) rows.push(row);
    return rows;
  }

  private findTeacherRows(teacherId: string): number[] {
    if (this.rowsByTeacher === undefined) {
      const ids = getLabels(this.table, "teacher_id");
      const rowsByCode = ids.map((): number[] => []);
      getColumn(this.table, "teacher_id").forEach(
        (code, row) => code !== MISSING && rowsByCode[code].push(row),
      );
      this.rowsByTeacher = new Map(ids.map((id, code) => [id, rowsByCode[code]]));
    }
    return this.rowsByTeacher.get(teacherId) ?? [];
  }

  private getRowValues(row: number): Map<string, CellValue> {
    const { columns, labels } = this.table;
    return new Map(
      [...columns].map(([field, values]) => [
        field,
        labels.has(field) ? (labels.get(field)?.[values[row]] ?? null) : values[row],
      ]),
    );
  }
}
