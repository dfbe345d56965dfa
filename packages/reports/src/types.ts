// What reports read of runs and estimates. Enum values are spelt as the GraphQL API serves them.

export type Level = "WELL_BELOW" | "BELOW" | "EXPECTED" | "ABOVE" | "WELL_ABOVE";
export type Span = "YEAR" | "TO_DATE" | "ALL";
export type UnitKind = "TEACHER" | "SCHOOL" | "DISTRICT";

export interface Period {
  readonly span: Span;
  readonly year: number | null;
}

export interface LevelRule {
  readonly levelBasis: "ESTIMATE" | "RAW";
  readonly levelCut: number;
  readonly outerLevelCut: number;
}

/** A model run. `name` is the model's name in the registry. */
export interface Report {
  readonly id: string;
  readonly name: string;
  readonly subject: string | null;
  readonly finishedAt: string | null;
}

export interface Estimate extends Period {
  readonly runId: string;
  readonly unitKind: UnitKind;
  readonly unitId: string;
  readonly unitName: string | null;
  readonly grade: number | null;
  readonly lastYear: number;
  /** Students in a single year. Over several years, a student counts once in each. */
  readonly students: number;
  readonly withheld: string | null;
  readonly level: Level | null;
  readonly raw: number | null;
  readonly rawSe: number | null;
  readonly estimate: number | null;
  readonly se: number | null;
  readonly lower: number | null;
  readonly upper: number | null;
  readonly reliability: number | null;
  readonly percentile: number | null;
  readonly percentileLower: number | null;
  readonly percentileUpper: number | null;
  readonly probabilityAboveAverage: number | null;
  readonly scalePoints: number | null;
  readonly percentilePoints: number | null;
}
