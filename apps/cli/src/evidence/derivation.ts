import type {
  CountedStudent,
  Estimate,
  Explanation,
  LeftOutStudent,
  SourceLine,
  TestError,
} from "@chalkline/estimation/internal";
import { formatTables } from "../output/format-tables.ts";

/** The API gives researchers no source lines. */
type WithNullableSources<Value> = Value extends SourceLine
  ? SourceLine | null
  : { readonly [Key in keyof Value]: WithNullableSources<Value[Key]> };

type WithStudentId<Row> = Omit<WithNullableSources<Row>, "student" | "school" | "row" | "part"> & {
  readonly studentId: string;
};

const ESTIMATE_FIELDS = [
  "unitId",
  "span",
  "year",
  "grade",
  "students",
  "estimate",
  "lower",
  "upper",
  "withheld",
] as const;

export type EstimateValues = Pick<Estimate, (typeof ESTIMATE_FIELDS)[number]>;

/** An explanation, whether it came from a store or from a bundle. */
export interface Derivation extends Pick<Explanation, "parts" | "yearWeights"> {
  readonly steps: readonly Omit<Explanation["steps"][number], "year">[];
  readonly estimate: EstimateValues;
  readonly testErrors: readonly TestError[];
  readonly counted: readonly WithStudentId<CountedStudent>[];
  readonly leftOut: readonly WithStudentId<LeftOutStudent>[];
}

const formatSourceLine = (source: SourceLine | null): string =>
  source ? `${source.file}:${source.line}` : "";

export function formatEstimate(estimate: EstimateValues): string {
  const columns = ESTIMATE_FIELDS.filter((field) => estimate[field] !== null);
  const title = "The estimate, with its 95% interval, in standard deviations of student scores";
  return formatTables([{ title, columns, rows: [columns.map((field) => estimate[field])] }]);
}

export function formatDerivation({
  estimate,
  steps,
  parts,
  yearWeights,
  testErrors,
  counted,
  leftOut,
}: Derivation): string {
  const tables = [
    {
      title: "Students counted",
      columns: [
        "student",
        "year",
        "subject",
        "prior scores",
        "predicted",
        "actual",
        "share",
        "contribution",
        "source",
        "link",
        ...(counted[0]?.growthPercentile ? ["growth percentile"] : []),
      ],
      rows: counted.map(
        ({ studentId, actual, priors, predictedScore, share, contribution, link, growthPercentile }) => [
          ...[studentId, actual.year, actual.subject],
          priors
            .map(({ subject, score, source }) => `${subject} ${score} (${formatSourceLine(source)})`)
            .join(", "),
          ...[
            predictedScore,
            actual.score,
            share,
            contribution,
            formatSourceLine(actual.source),
            link && formatSourceLine(link),
          ],
          ...(growthPercentile === null ? [] : [growthPercentile]),
        ],
      ),
    },
    {
      title: "Students left out",
      columns: ["student", "year", "subject", "reason", "source"],
      rows: leftOut.map(({ studentId, year, subject, reason, source }) => [
        studentId,
        year,
        subject,
        reason,
        formatSourceLine(source),
      ]),
    },
    {
      title: "Test error that the predictions allow for",
      columns: ["subject", "grade", "year", "error variance", "reliability", "source"],
      rows: testErrors.map(({ subject, grade, year, variance, reliability, source }) => [
        subject,
        grade,
        year,
        variance,
        reliability,
        source,
      ]),
    },
    {
      title: "Parts",
      columns: ["subject", "year", "grade", "students", "growth", "weight", "contribution"],
      rows: parts.map((part) => [
        part.subject,
        part.year,
        part.grade,
        part.students,
        part.growth,
        part.weight,
        part.contribution,
      ]),
    },
    {
      title: "Each year's weight",
      columns: ["year", "weight"],
      rows: yearWeights.map(({ year, weight }) => [year, weight]),
    },
    {
      title: "Arithmetic",
      columns: ["step", "value", "how"],
      rows: steps.map(({ name, value, description }) => [name, value, description]),
    },
  ];
  return `${formatTables(tables.filter(({ rows }) => rows.length > 0))}\n\n${formatEstimate(estimate)}`;
}
