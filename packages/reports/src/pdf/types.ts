import type { Estimate, LevelRule, Report } from "../types.ts";

/** `staff` is the list of a school's named teachers, which is kept apart from the school's summary. */
export type DocumentKind = "district" | "school" | "staff" | "teacher";

export interface PrintedRun extends Report {
  readonly title: string;
  readonly variant: string | null;
  readonly levelRule: LevelRule;
  readonly labels: readonly string[];
  readonly notes: readonly string[];
  readonly latestYear: number;
}

export interface PrintedRelease {
  readonly id: string;
  readonly name: string;
  /** Null for a draft. */
  readonly publishedAt: string | null;
  readonly appealsCloseAt: string | null;
  readonly printedAt: string;
  readonly isSuperseded: boolean;
  readonly isSimulated: boolean;
  readonly runs: readonly PrintedRun[];
  /** The fingerprint of the key that signs receipts. Null if the reader may not download them. */
  readonly keyFingerprint: string | null;
  /** The result digest of each run and amendment, by its id. */
  readonly digests: Readonly<Record<string, string>>;
}

/** A result of record. `runId` is the release's run, which differs from `sourceRunId` after an amendment. */
export interface PrintedEstimate extends Estimate {
  readonly id: string;
  readonly sourceRunId: string;
  readonly omittedSubjects: string | null;
  readonly connectedSet: number | null;
  readonly medianSgp: number | null;
  readonly medianSgpLower: number | null;
  readonly medianSgpUpper: number | null;
}

export interface PrintedGroup {
  readonly subject: string;
  readonly year: number;
  readonly dimension: string;
  readonly group: string;
  /** Null if the group is suppressed. */
  readonly values: {
    readonly students: number;
    readonly growth: number;
    readonly se: number | null;
    readonly achievement: number | null;
  } | null;
}

export interface UnitDocument {
  readonly kind: DocumentKind;
  readonly unitId: string;
  readonly unitName: string | null;
  readonly estimates: readonly PrintedEstimate[];
  /** The latest year's estimates of a district's schools, or of a school's teachers. */
  readonly memberEstimates: readonly PrintedEstimate[];
  readonly groups: readonly PrintedGroup[];
}
