import { ChalklineError, SPANS } from "@chalkline/estimation/internal";
import { type Command, Option } from "commander";
import { createIntegerParser } from "../store/options.ts";

export interface PeriodFlags {
  readonly span?: string;
  readonly year?: number;
  readonly grade?: number;
}

interface Period {
  readonly span: string;
  readonly year: number | null;
  readonly grade: number | null;
}

const KEYS = ["span", "year", "grade"] as const;

export function addPeriodOptions(command: Command): Command {
  return command
    .addOption(new Option("--span <span>", "which of the unit's estimates, if it has several").choices(SPANS))
    .option("--year <year>", "the estimate's year", createIntegerParser(9999))
    .option("--grade <grade>", "the estimate's grade", createIntegerParser(99));
}

const formatPeriodFlags = (period: Period): string =>
  KEYS.flatMap((key) => (period[key] === null ? [] : [`--${key} ${period[key]}`])).join(" ");

/** The one of a unit's estimates that the flags pick out. */
export function selectEstimate<Row extends Period>(
  unitId: string,
  unitEstimates: readonly Row[],
  flags: PeriodFlags,
): Row {
  if (unitEstimates.length === 0)
    throw new ChalklineError("NOT_FOUND", `The run has no estimate of ${unitId}.`);
  const matches = unitEstimates.filter((row) =>
    KEYS.every((key) => flags[key] === undefined || flags[key] === row[key]),
  );
  if (matches.length === 1) return matches[0];
  const choices = (matches.length > 0 ? matches : unitEstimates)
    .map((row) => `\n  ${formatPeriodFlags(row)}`)
    .join("");
  throw new ChalklineError("INVALID_INPUT", `Choose one of the estimates of ${unitId}:${choices}`);
}
