import { Field, Int, ObjectType } from "type-graphql";
import * as z from "zod";
import { createOutputType } from "../../platform/graphql/zod-types.ts";

const sourceLine = z
  .object({
    file: z.string().describe("The file's name."),
    line: z.int().describe("Counted from 1."),
  })
  .meta({ id: "SourceLine", description: "Where a row came from." });

const subject = z.string().describe("The subject.");
const year = z.int().describe("The year in which the school year ends.");
const studentIds = {
  studentId: z.string().describe("The id in the input files, or a pseudonym for researchers and reviewers."),
  schoolId: z.string().nullable().describe("The student's school, if the score file has them."),
};

const testScore = z
  .object({
    subject,
    year,
    grade: z.int().nullable().describe("The grade. Kindergarten is 0. Null for a test without one."),
    score: z.number().describe("In scale-score points, as in the file."),
    standardised: z.number().describe("In standard deviations of that test."),
    source: sourceLine.nullable().describe("The score's line. Null for researchers."),
  })
  .meta({ id: "TestScore", description: "One student's score on one test." });

export const CountedStudent = createOutputType(
  z.object({
    ...studentIds,
    actual: testScore.describe("The score that counts toward the estimate."),
    priors: z.array(testScore).describe("The earlier scores that it is predicted from."),
    predicted: z.number().describe("What an average teacher or school would give, in standard deviations."),
    predictedScore: z.number().describe("The same in scale-score points."),
    growthPercentile: z
      .int()
      .nullable()
      .describe("In a percentile model, whose growth is this percentile's normal quantile."),
    share: z.number().describe("The unit's share of the student, up to 1."),
    weight: z
      .number()
      .describe(
        "The score's weight within its part: the share, which the layered model multiplies by a precision.",
      ),
    link: sourceLine
      .nullable()
      .describe("The roster's line, where a roster made the link. Null for researchers."),
    contribution: z.number().describe("This score's part of the estimate."),
  }),
  "CountedStudent",
  "One score that an estimate rests on.",
);

export const LeftOutStudent = createOutputType(
  z.object({
    ...studentIds,
    subject,
    year,
    grade: z.int().nullable().describe("The grade, if the score file has them."),
    reason: z.string().describe("Why they do not count."),
    source: sourceLine.nullable().describe("The line that ties them to the unit. Null for researchers."),
  }),
  "LeftOutStudent",
  "A student of the unit whom the estimate does not count.",
);

const ExplainedPart = createOutputType(
  z.object({
    subject,
    year,
    grade: z.int().nullable().describe("The grade, if the part has just one."),
    students: z.int().describe("How many it has."),
    growth: z.number().describe("The mean of actual less predicted score, with the students' weights."),
    weight: z
      .number()
      .describe("After shrinkage. What the parts leave of 1 goes to the average, which is 0."),
    contribution: z.number().describe("`weight` times `growth`."),
  }),
  "ExplainedPart",
  "A class, a grade in a year, or a cohort: scores that are averaged before they are weighted.",
);

const ArithmeticStep = createOutputType(
  z.object({
    name: z.string().describe("What the value is."),
    description: z.string().describe("How it is found."),
    value: z.number().describe("The value."),
  }),
  "ArithmeticStep",
  "One line of the arithmetic.",
);

const ExplainedYear = createOutputType(
  z.object({ year, weight: z.number().describe("The weight of that year's growth, after shrinkage.") }),
  "ExplainedYear",
  "How much one year counts in an estimate.",
);

const Subtotal = createOutputType(
  z.object({
    students: z.int().describe("How many students it covers."),
    contribution: z.number().describe("Their part of the estimate."),
  }),
  "Subtotal",
  "Rows that are shown only as their sum.",
);

@ObjectType("Explanation", { description: "How an estimate follows from its students' scores." })
export class Explanation {
  @Field(() => [ArithmeticStep], {
    description: "From the students' growth, through shrinkage, to the estimate.",
  })
  steps!: unknown;

  @Field(() => [ExplainedYear], { description: "Each year's weight." })
  yearWeights!: unknown;

  @Field(() => [ExplainedPart], {
    description: "With `otherParts`, their contributions add up to the estimate.",
  })
  parts!: unknown;

  @Field(() => Subtotal, { nullable: true, description: "The parts that hold any of `otherStudents`." })
  otherParts!: unknown;

  @Field(() => Subtotal, {
    nullable: true,
    description: "Students of schools that are not yours, with enough of your own to make 10.",
  })
  otherStudents!: unknown;

  @Field(() => Int, { description: "How many who are left out are not known to be of your schools." })
  otherLeftOut!: number;
}
