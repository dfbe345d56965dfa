import type { FileRole, ReadOptionsInput } from "@chalkline/intake/internal";

type ListFlag = "mapping" | "fileSubject" | "keep" | "testName" | "missingCode" | "lunchCode" | "subjectName";
type ListOption =
  "placeholderScores" | "extraColumns" | "testNames" | "missingCodes" | "lunchCodes" | "subjectNames";

export type FileFlags = Partial<Record<FileRole | ListFlag, string[]>> &
  Omit<ReadOptionsInput, ListOption> & {
    readonly placeholder?: number[];
    /** Of the command that the options were added to, where it has one. */
    readonly subject?: string;
  };
