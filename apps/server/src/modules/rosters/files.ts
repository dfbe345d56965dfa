// The content of a window's encrypted files.

/** A school of a window, as `RosterWindow.schools` lists it. */
export interface SchoolEntry {
  readonly schoolId: string;
  readonly teacherIds: readonly string[];
  /** The address of its `SchoolFile`. */
  readonly file: string;
}

/** One student in one subject. */
export interface ImportedRecord {
  readonly studentId: string;
  readonly subject: string;
  readonly grade: number;
  readonly links: { readonly teacherId: string; readonly classId: string | null; readonly share: number }[];
}

export interface SchoolFile {
  readonly records: readonly ImportedRecord[];
}

export interface NamesFile {
  readonly names: readonly (readonly [studentId: string, name: string])[];
}

export interface LinkEdit {
  readonly studentId: string;
  readonly subject: string;
  readonly teacherId: string;
  /** 0 removes the link. */
  readonly share: number;
}

export interface EditsFile {
  readonly edits: readonly LinkEdit[];
}

/** An approved difference between a link and its imported value. */
export interface LinkChange extends LinkEdit {
  readonly schoolId: string;
  readonly importedShare: number;
  readonly changedBy: string;
  /** In ISO 8601. */
  readonly changedAt: string;
  readonly approvedBy: string;
}

export interface AppliedChange extends LinkChange {
  /** Its line in the new version's file of corrections. */
  readonly line: number;
  /** False if a later version had already removed the row. */
  readonly applied: boolean;
}

export interface ChangesFile {
  readonly changes: readonly AppliedChange[];
}
