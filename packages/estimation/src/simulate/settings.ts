import * as z from "zod";

const createShareSetting = (value: number, description: string): z.ZodDefault<z.ZodNumber> =>
  z.number().min(0).max(1).default(value).describe(description);

export const simulationSettings = z.strictObject({
  seed: z.int32().default(1).describe("The same seed and settings give the same district."),
  schools: z.int().min(1).max(10_000).default(30).describe("30 is a district and 730 a state."),
  districts: z
    .int()
    .min(1)
    .max(2000)
    .default(1)
    .describe("Districts that share the schools. At 1 the files name no district."),
  years: z.int().min(2).max(20).default(8).describe("Successive years of testing."),
  lastYear: z.int().min(1950).max(2100).default(2026).describe("The last of those years."),
  firstGrade: z.int().min(0).max(11).default(3).describe("The lowest tested grade."),
  grades: z.int().min(2).max(8).default(3).describe("Successive tested grades."),
  courses: z
    .int()
    .min(0)
    .max(2)
    .default(0)
    .describe("Further tests in the highest grade: 1 adds science, and 2 also end-of-course algebra."),
  classSize: z.int().min(5).max(60).default(23).describe("Students in a class, on average."),
  classesPerTeacher: z.int().min(1).max(6).default(1).describe("Classes that a teacher has in a year."),
  persistentVariance: createShareSetting(0.021, "Variance of the lasting part of a teacher's effect."),
  transientVariance: createShareSetting(0.012, "Variance of the part that drifts from year to year."),
  carry: z
    .number()
    .min(0)
    .max(0.99)
    .default(0.4)
    .describe("Share of that part which carries into the next year."),
  readingScale: createShareSetting(0.6, "Size of teachers' effects in reading, relative to math."),
  subjectCorrelation: createShareSetting(0.5, "Correlation of a teacher's effects in the two subjects."),
  noviceGap: createShareSetting(0.06, "How far a first-year teacher is behind. The gap halves each year."),
  classVariance: createShareSetting(0.002, "Variance of the shock that one class shares."),
  schoolVariance: createShareSetting(
    0.003,
    "Variance of the lasting effect of a school, apart from its teachers.",
  ),
  districtVariance: createShareSetting(
    0.003,
    "Variance of the part of a school's effect that its district shares, if there are several.",
  ),
  testError: createShareSetting(0.3, "Standard deviation of a test's error."),
  sorting: createShareSetting(0, "How strongly faster-growing students go to a grade's better teachers."),
  turnover: createShareSetting(0.18, "Share of teachers who leave each year."),
  transfers: createShareSetting(0.08, "Share of teachers who change school or grade each year."),
  principalTurnover: createShareSetting(0.15, "Share of schools with a new principal each year."),
  mobility: createShareSetting(0.08, "Share of students who change school each year."),
  coTeaching: createShareSetting(0.05, "Share of students who have two teachers. At 0 there is no roster."),
  absence: createShareSetting(0.02, "Share of tests that are missed."),
});

export type SimulationSettings = z.output<typeof simulationSettings>;

export const SIMULATED_SUBJECTS = ["math", "reading"] as const;
