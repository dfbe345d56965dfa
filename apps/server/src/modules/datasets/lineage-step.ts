import * as z from "zod";
import { createOutputType } from "../../platform/graphql/zod-types.ts";

export const reasonCount = z
  .object({
    reason: z.string().describe("Why the rows were left out."),
    rows: z.int().describe("How many."),
  })
  .meta({ id: "ReasonCount", description: "The rows that were left out for one reason." });

export const namedValue = z
  .object({
    name: z.string().describe("What it is."),
    value: z.string().describe("Its value, as text."),
  })
  .meta({ id: "NamedValue", description: "One fact, for display." });

export const lineageStep = z
  .object({
    name: z.string().describe("A stable name, in kebab case."),
    description: z.string().describe("What was done."),
    rowsIn: z.int().describe("Rows that went in."),
    rowsOut: z.int().describe("Rows that came out."),
    excluded: z.array(reasonCount).describe("Rows that were left out, by reason."),
    details: z.array(namedValue).describe("The step's rules and findings."),
  })
  .meta({
    id: "LineageStep",
    description: "One step from file to estimate, recorded by the code that took it.",
  });

export const LineageStep = createOutputType(lineageStep);
