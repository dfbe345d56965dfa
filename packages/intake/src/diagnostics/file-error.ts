import { ChalklineError } from "@chalkline/estimation/internal";

export interface SourceLocation {
  readonly file: string;
  readonly line?: number;
  readonly column?: string;
}

export function formatLocation({ file, line, column }: SourceLocation): string {
  const parts = [file];
  if (line !== undefined) parts.push(`line ${line}`);
  if (column !== undefined) parts.push(`column ${column}`);
  return parts.join(", ");
}

export function createFileError(location: SourceLocation, cause: string): ChalklineError {
  return new ChalklineError("INVALID_INPUT", `${formatLocation(location)}: ${cause}`);
}

/** A library's own message may quote a cell, so it is kept only as the cause. */
export async function wrapCorruptFileErrors<Result>(
  file: string,
  format: string,
  read: () => Promise<Result>,
): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof ChalklineError) throw error;
    const message = `${file}: the ${format} is cut off or damaged. Copy or export it again.`;
    throw new ChalklineError("INVALID_INPUT", message, { cause: error });
  }
}

const MAX_LISTED_ITEMS = 8;

export function formatTruncatedList(items: readonly string[]): string {
  const others = items.length - MAX_LISTED_ITEMS;
  return items.slice(0, MAX_LISTED_ITEMS).join(", ") + (others > 0 ? ` and ${others} more` : "");
}

export function formatCountOf(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
