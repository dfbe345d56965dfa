import * as z from "zod";
import type { ResultTable } from "../../registry/study-definition.ts";

export const regressionReport = z.strictObject({
  formula: z.string().describe("The formula, as it was read."),
  observations: z.int().describe("Rows used."),
  droppedRows: z
    .int()
    .describe("Rows left out for a missing value, a zero weight, or being alone in a level."),
  standardErrors: z
    .enum(["iid", "robust", "clustered"])
    .meta({ id: "StandardErrorKind", description: "What a regression's standard errors allow for." })
    .describe("How the standard errors were computed."),
  clusters: z.int().nullable().describe("The number of clusters, for clustered errors."),
  degreesOfFreedom: z.int().describe("Of the t statistics."),
  rSquared: z
    .number()
    .nullable()
    .describe("The share of the response's variance that the whole model explains."),
  fixed: z
    .array(
      z
        .strictObject({
          term: z.string().describe("The column's name, as R gives it."),
          estimate: z.number().describe("The coefficient."),
          se: z.number().describe("Its standard error."),
          lower: z.number().describe("The lower end of its 95% interval."),
          upper: z.number().describe("The upper end of its 95% interval."),
        })
        .meta({ id: "RegressionCoefficient", description: "A term of a least-squares regression." }),
    )
    .describe("The coefficients."),
  absorbed: z
    .array(
      z
        .strictObject({
          group: z.string().describe("The grouping column, or columns joined by ^."),
          levels: z.int().describe("Its number of levels."),
        })
        .meta({
          id: "AbsorbedEffect",
          description: "A set of fixed effects, which are removed and never reported.",
        }),
    )
    .describe("The fixed effects."),
  droppedTerms: z.array(z.string()).describe("Constant and collinear columns that were left out."),
});

export type RegressionReport = z.output<typeof regressionReport>;

export function buildRegressionTables(report: RegressionReport): ResultTable[] {
  const { observations, droppedRows, standardErrors, clusters, rSquared } = report;
  const tables: ResultTable[] = [
    {
      title: report.formula,
      columns: ["rows", "dropped", "R²", "standard errors", "clusters"],
      rows: [[observations, droppedRows, rSquared, standardErrors, clusters]],
    },
    {
      title: "Coefficients",
      columns: ["term", "estimate", "se", "95% from", "to"],
      rows: report.fixed.map(({ term, estimate, se, lower, upper }) => [term, estimate, se, lower, upper]),
    },
    {
      title: "Fixed effects",
      columns: ["group", "levels"],
      rows: report.absorbed.map(({ group, levels }) => [group, levels]),
    },
    {
      title: "Constant or collinear, and left out",
      columns: ["term"],
      rows: report.droppedTerms.map((term) => [term]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}
