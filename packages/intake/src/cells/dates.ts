import { CellError, type CellParser } from "./cell.ts";

export const DATE_ORDERS = ["month-first", "day-first"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export const DAY_MILLISECONDS = 86_400_000;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const TIME_OF_DAY = /(?:T|,? )\d{1,2}:\d\d.*$/i;

function formatIsoDate(year: string, month: number, day: number): string | undefined {
  const fullYear = year.length === 4 ? Number(year) : Number(year) + (Number(year) < 70 ? 2000 : 1900);
  const date = new Date(Date.UTC(fullYear, month - 1, day));
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists && fullYear >= 1900 ? date.toISOString().slice(0, 10) : undefined;
}

function parseMonthName(name: string): number {
  return MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1;
}

function parseDate(text: string, order: DateOrder): string | undefined {
  const date = text.replace(TIME_OF_DAY, "");
  let parts: RegExpExecArray | null;
  if (
    (parts =
      /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(date) ?? /^((?:19|20)\d\d)(0\d|1[0-2])(\d\d)$/.exec(date))
  ) {
    return formatIsoDate(parts[1], Number(parts[2]), Number(parts[3]));
  }
  // With no separators, a spreadsheet drops the leading zero of 05022022.
  if (
    (parts =
      /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/.exec(date) ?? /^(\d\d?)()(\d\d)((?:19|20)\d\d)$/.exec(date))
  ) {
    const [month, day] = order === "month-first" ? [parts[1], parts[3]] : [parts[3], parts[1]];
    return formatIsoDate(parts[4], Number(month), Number(day));
  }
  if ((parts = /^(\d\d?)[- ]?([a-z]{3,9})\.?[- ]?(\d{4}|\d\d)$/i.exec(date))) {
    return formatIsoDate(parts[3], parseMonthName(parts[2]), Number(parts[1]));
  }
  if ((parts = /^(?:[a-z]+, )?([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/i.exec(date))) {
    return formatIsoDate(parts[3], parseMonthName(parts[1]), Number(parts[2]));
  }
  if (!/^[2-6]\d{4}(?:\.\d+)?$/.test(date)) return undefined;
  return new Date(SPREADSHEET_EPOCH + Number(date) * DAY_MILLISECONDS).toISOString().slice(0, 10);
}

/** Undefined where the dates read both ways, and the reading changes which comes first. */
function inferDateOrder(texts: readonly string[]): DateOrder | undefined {
  const readings = texts.map((text) => DATE_ORDERS.map((order) => parseDate(text, order) ?? ""));
  const [monthFirst, dayFirst] = DATE_ORDERS.map(
    (_, i) => readings.filter((dates) => dates[i] !== "").length,
  );
  if (monthFirst !== dayFirst) return monthFirst > dayFirst ? "month-first" : "day-first";
  const otherReading = readings.sort(([a], [b]) => a.localeCompare(b)).map((dates) => dates[1]);
  const sameSequence = otherReading.every((date, i) => i === 0 || otherReading[i - 1] <= date);
  return sameSequence ? "month-first" : undefined;
}

/** Gives ISO dates, which sort as text. One order of day and month holds for a whole column. */
export function createDateParser(texts: readonly string[], declared: DateOrder | null): CellParser {
  const order = declared ?? inferDateOrder(texts);
  return (text) => {
    const date = parseDate(text, order ?? "month-first");
    if (order === undefined && date !== parseDate(text, "day-first")) {
      return new CellError("may have the month or the day first. Set the date order (--date-order).");
    }
    return date ?? new CellError("is not a date. Write it as 2023-04-28.");
  };
}
