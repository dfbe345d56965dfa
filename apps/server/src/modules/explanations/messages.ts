import type {
  CountedStudent,
  EstimateKey,
  ExplainedPart,
  Explanation,
  LeftOutStudent,
} from "@chalkline/estimation/internal";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { PanelFileAddress } from "../datasets/index.ts";

export interface DatasetAddress {
  readonly directory: string;
  readonly dataset: PanelFileAddress;
}

export interface RunToFit extends DatasetAddress {
  readonly runId: string;
  readonly model: string;
  readonly settings: unknown;
}

/** As in the input files. */
export interface StudentIds {
  readonly studentId: string;
  readonly schoolId: string | null;
}

export interface NamedExplanation extends Omit<Explanation, "estimate"> {
  readonly counted: readonly (CountedStudent & StudentIds)[];
  readonly leftOut: readonly (LeftOutStudent & StudentIds)[];
}

export interface Subtotal {
  readonly students: number;
  readonly contribution: number;
}

/** `counted` and `otherStudents` add up to the estimate, and so do `parts` and `otherParts`. */
export interface ScopedExplanation extends Pick<
  NamedExplanation,
  "counted" | "leftOut" | "steps" | "yearWeights"
> {
  readonly otherStudents: Subtotal | null;
  readonly otherLeftOut: number;
  readonly parts: readonly ExplainedPart[];
  readonly otherParts: Subtotal | null;
}

export type StudentList = "counted" | "leftOut";

/** An explanation in one viewer's scope, without its student rows. */
export interface ExplanationSummary extends Omit<ScopedExplanation, StudentList> {
  /** Of all students, in scope or not. */
  readonly totalContribution: number;
  readonly rowCounts: Readonly<Record<StudentList, number>>;
  readonly subjects: string[];
  readonly years: number[];
}

/** A large school has tens of thousands of rows, so they are scoped and paged in the subprocess. */
export type ExplanationQuery =
  | { readonly kind: "whole" }
  | { readonly kind: "summary" }
  | { readonly kind: "page"; readonly list: StudentList; readonly skip: number; readonly take: number };

export interface ExplanationReplies {
  readonly whole: NamedExplanation;
  readonly summary: ExplanationSummary;
  readonly page: StudentIds[];
}

export interface ExplanationTask {
  /** The run's explanation file. */
  readonly fileName: string;
  readonly key: EstimateKey;
  readonly viewer: Viewer;
  readonly pseudonymKey: Uint8Array;
  readonly query: ExplanationQuery;
}

/** Every request to one subprocess has the same dataset. */
export interface ExplanationRequest extends DatasetAddress {
  /** Null to load the dataset without explaining an estimate. */
  readonly task: ExplanationTask | null;
}
