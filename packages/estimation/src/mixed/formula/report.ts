import * as z from "zod";
import type { ResultTable } from "../../registry/study-definition.ts";
import { FIT_METHODS } from "../common/result.ts";

export const fitMethod = z
  .enum(FIT_METHODS)
  .meta({ id: "FitMethod", description: "Restricted or full maximum likelihood." });

const group = z.string().describe("The grouping column, or columns joined by a colon.");
const term = z.string().describe("The column's name, as lme4 gives it.");

const criteria = {
  formula: z.string().describe("The formula, as it was read."),
  converged: z.boolean().describe("Whether the search reached the optimum. If not, do not use the figures."),
  parameters: z.int().describe("Fixed effects, variances and covariances, with the residual variance."),
  objective: z.number().describe("−2 log likelihood, restricted under REML."),
  aic: z.number().describe("Akaike's information criterion."),
  bic: z.number().describe("The Bayesian information criterion."),
};

const comparedModel = z
  .strictObject({
    ...criteria,
    chiSquare: z.number().nullable().describe("The fall in the objective from the model before."),
    df: z.int().nullable().describe("Parameters added to the model before."),
    p: z
      .number()
      .nullable()
      .describe("The likelihood-ratio test. Null unless the model before is nested in this."),
  })
  .meta({ id: "ComparedModel", description: "One model of a comparison, fitted by maximum likelihood." });

export const conditionalMode = z
  .strictObject({
    group,
    level: z.string().nullable().describe("The level of the group. Null where it would name a person."),
    term,
    mode: z.number().describe("The level's most likely effect."),
    sd: z.number().describe("Its conditional standard deviation."),
  })
  .meta({ id: "ConditionalMode", description: "One level's effect in a mixed model." });

export const fitReport = z.strictObject({
  ...criteria,
  method: fitMethod,
  observations: z.int().describe("Rows used."),
  droppedRows: z.int().describe("Rows left out because a value was missing."),
  singular: z.boolean().describe("Whether a variance is at zero or a correlation at ±1."),
  iterations: z.int().describe("Steps that the search took."),
  residualVariance: z.number().describe("The variance of the rows around their groups' effects."),
  fixed: z
    .array(
      z
        .strictObject({
          term,
          estimate: z.number().describe("The coefficient."),
          se: z.number().describe("Its standard error."),
          t: z.number().describe("The coefficient over its standard error."),
        })
        .meta({ id: "FixedEffect", description: "A fixed term of a mixed model." }),
    )
    .describe("The fixed effects."),
  random: z
    .array(
      z
        .strictObject({
          group,
          term,
          levels: z.int().describe("The number of levels of the group."),
          variance: z.number().describe("The variance of the levels' effects."),
          sd: z.number().describe("Its square root."),
        })
        .meta({ id: "RandomEffect", description: "A random intercept or slope of a mixed model." }),
    )
    .describe("The variances."),
  correlations: z
    .array(
      z
        .strictObject({
          group,
          term,
          otherTerm: term,
          covariance: z.number().describe("The covariance of the two effects."),
          correlation: z.number().nullable().describe("Their correlation. Null if a variance is zero."),
        })
        .meta({ id: "RandomCorrelation", description: "How two effects of one random term vary together." }),
    )
    .describe("The correlations within random terms."),
  droppedTerms: z.array(z.string()).describe("Constant and collinear columns that were left out."),
  comparison: z.array(comparedModel).describe("Every formula given, by number of parameters. Empty for one."),
  notes: z.array(z.string()).describe("What a reader must know about this fit."),
});

export type FitReport = z.output<typeof fitReport>;
export type ComparedModel = z.output<typeof comparedModel>;
export type ConditionalMode = z.output<typeof conditionalMode>;

/** Differences of a few units matter in these however large they are, so they keep their decimals. */
function formatCriterion(value: number): string {
  return value.toFixed(2);
}

export function buildFitTables(fit: FitReport, modes: readonly ConditionalMode[] = []): ResultTable[] {
  const tables: ResultTable[] = [
    {
      title: `${fit.formula}, by ${fit.method}${fit.converged ? "" : " (did not converge)"}`,
      columns: ["rows", "dropped", "parameters", "−2 log likelihood", "AIC", "BIC"],
      rows: [
        [
          fit.observations,
          fit.droppedRows,
          fit.parameters,
          ...[fit.objective, fit.aic, fit.bic].map(formatCriterion),
        ],
      ],
    },
    {
      title: "Random effects",
      columns: ["group", "term", "levels", "variance", "sd"],
      rows: [
        ...fit.random.map(({ group, term, levels, variance, sd }) => [group, term, levels, variance, sd]),
        ["residual", null, null, fit.residualVariance, Math.sqrt(fit.residualVariance)],
      ],
    },
    {
      title: "Correlations",
      columns: ["group", "term", "with", "correlation"],
      rows: fit.correlations.map(({ group, term, otherTerm, correlation }) => [
        group,
        term,
        otherTerm,
        correlation,
      ]),
    },
    {
      title: "Fixed effects",
      columns: ["term", "estimate", "se", "t"],
      rows: fit.fixed.map(({ term, estimate, se, t }) => [term, estimate, se, t]),
    },
    {
      title: "Comparison, by maximum likelihood",
      columns: ["formula", "parameters", "−2 log likelihood", "AIC", "BIC", "χ²", "df", "p"],
      rows: fit.comparison.map(({ formula, parameters, objective, aic, bic, chiSquare, df, p }) => [
        formula,
        parameters,
        ...[objective, aic, bic].map(formatCriterion),
        chiSquare,
        df,
        p,
      ]),
    },
    {
      title: "Conditional modes",
      columns: ["group", "level", "term", "mode", "sd"],
      rows: modes.map(({ group, level, term, mode, sd }) => [group, level, term, mode, sd]),
    },
    {
      title: "Constant or collinear, and left out",
      columns: ["term"],
      rows: fit.droppedTerms.map((term) => [term]),
    },
    { title: "Notes", columns: ["note"], rows: fit.notes.map((note) => [note]) },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}
