import * as z from "zod";
import { fileRoleSchema } from "../layouts/source.ts";

const setAsideSchema = z
  .strictObject({
    reason: z.string().describe("Why no model sees the rows."),
    rows: z.int().describe("How many rows."),
  })
  .meta({ id: "SetAsideCount", description: "Rows set aside for one reason." });

const tableSchema = z
  .strictObject({
    role: fileRoleSchema.describe("Which files."),
    rows: z.int().describe("Records read. Usable and set-aside ones add up to this."),
    usable: z.int().describe("Records that models may use."),
    setAside: z.array(setAsideSchema).describe("The others, by reason."),
  })
  .meta({ id: "TableQuality", description: "The accounting of one kind of file." });

const distributionSchema = z
  .strictObject({
    mean: z.number().describe("The mean score."),
    standardDeviation: z.number().nullable().describe("Null for a single score."),
    lowest: z.number().describe("The lowest score."),
    highest: z.number().describe("The highest score."),
    atLowest: z.int().describe("Students with the lowest score. Many mean a floor."),
    atHighest: z.int().describe("Students with the highest score. Many mean a ceiling."),
    histogram: z.array(z.int()).describe("Students in equal steps from the lowest score to the highest."),
  })
  .meta({ id: "ScoreDistribution", description: "The usable scores of one test." });

const testSchema = z
  .strictObject({
    year: z.int().describe("The year in which the school year ends."),
    grade: z.int().nullable().describe("Kindergarten is 0. Null for a test without a grade."),
    subject: z.string().describe("The subject."),
    rows: z.int().describe("Records read."),
    setAside: z.int().describe("Records set aside."),
    scored: z.int().describe("Usable records with a score."),
    withPriorScore: z
      .int()
      .nullable()
      .describe(
        "Scored students with a score in the subject a year earlier. Null if the grade below had no test.",
      ),
    distribution: distributionSchema.nullable().describe("Null where there is no score."),
  })
  .meta({ id: "TestQuality", description: "One year, grade and subject." });

const matchSchema = z
  .strictObject({
    name: z.string().describe("A stable name, such as scores-in-roster."),
    description: z.string().describe("What is looked for, and where."),
    year: z.int().nullable().describe("The later year, for a match between years."),
    rows: z.int().describe("Usable records looked for."),
    matched: z.int().describe("Those found."),
    rate: z.number().describe("Matched over rows."),
    leadingZeros: z.int().describe("Records not found whose id would be, were leading zeros ignored."),
  })
  .meta({ id: "MatchRate", description: "How well two files, or two years, join." });

export const qualityReportSchema = z
  .strictObject({
    tables: z.array(tableSchema).describe("Every record, accounted for."),
    students: z.int().describe("Distinct student ids."),
    teachers: z.int().describe("Distinct teacher ids."),
    schools: z.int().describe("Distinct school ids."),
    tests: z.array(testSchema).describe("By year, subject and grade."),
    matches: z.array(matchSchema).describe("Match rates between files and between years."),
    warnings: z.array(z.string()).describe("What was changed, set aside or looks wrong."),
  })
  .meta({
    id: "QualityReport",
    description: "Counts and distributions of a dataset. It holds no id or name.",
  });

export type QualityReport = z.output<typeof qualityReportSchema>;
export type TestQuality = z.output<typeof testSchema>;
export type MatchRate = z.output<typeof matchSchema>;
