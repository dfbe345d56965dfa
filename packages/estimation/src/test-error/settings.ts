import * as z from "zod";

const testReliability = z
  .strictObject({
    subject: z.string().min(1).nullable().default(null).describe("The test's subject; null for any."),
    grade: z.int().nullable().default(null).describe("Its grade; null for any."),
    year: z.int().nullable().default(null).describe("Its year; null for any."),
    reliability: z.number().gt(0).max(1).describe("The share of its scores' variance that is not error."),
  })
  .meta({ id: "TestReliability", description: "The reliability of one test, or of several." });

export const testErrorSettings = z.object({
  correctTestError: z.boolean().default(true).describe("Correct slopes for error in the prior scores."),
  estimateTestError: z
    .boolean()
    .default(true)
    .describe("Estimate the error of a test that has no stated reliability and no csem."),
  testReliabilities: z
    .array(testReliability)
    .max(1000)
    .default([])
    .describe("The first entry that matches a test is used, in place of its csem."),
});

export const scoreTrackingSettings = z.object({
  detectScoreTracking: z
    .boolean()
    .default(true)
    .describe("Where classes follow the prior score itself, correct for test error between schools only."),
});

export type TestErrorSettings = z.output<typeof testErrorSettings>;

/** A run's settings for test error, for a study's own regression. `enabled` false turns the correction off. */
export function getRunTestErrorSettings(runSettings: object, enabled: boolean): TestErrorSettings {
  const settings = testErrorSettings.parse(runSettings);
  return { ...settings, correctTestError: enabled && settings.correctTestError };
}
