import { type Command, InvalidArgumentError, Option } from "commander";
import type { StoreLocation } from "@chalkline/server/store-session";

export interface StoreFlags {
  readonly data: string;
}

export interface ReportFlags extends StoreFlags {
  readonly json?: boolean;
}

export function addDataOption(command: Command, defaultDirectory = ".chalkline/store"): Command {
  return command.addOption(
    new Option("--data <dir>", "the store's directory; DATABASE_URL selects a PostgreSQL server for it")
      .env("CHALKLINE_DATA")
      .default(defaultDirectory),
  );
}

export function getStoreLocation({ data }: StoreFlags): StoreLocation {
  return { directory: data, databaseUrl: process.env.DATABASE_URL || undefined };
}

export function reportWaiting(): void {
  console.error("Waiting for another command to finish with this store...");
}

export function createIntegerParser(max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 0 to ${max}.`);
  };
}
