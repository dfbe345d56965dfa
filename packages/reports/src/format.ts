export const MISSING = "–";

export type OptionalNumber = number | null | undefined;

const formats = new Map<string, Intl.NumberFormat>();

/** Building a format costs far more than using one, and a table formats thousands of cells. */
function formatWithOptions(value: OptionalNumber, options: Intl.NumberFormatOptions): string {
  if (value == null) return MISSING;
  const key = JSON.stringify(options);
  const numberFormat = formats.get(key) ?? new Intl.NumberFormat("en-US", options);
  formats.set(key, numberFormat);
  return numberFormat.format(value).replace("-", "−");
}

function buildDecimalOptions(digits: number): Intl.NumberFormatOptions {
  return { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative" };
}

export function formatDecimal(value: OptionalNumber, digits = 2): string {
  return formatWithOptions(value, buildDecimalOptions(digits));
}

export function formatCount(value: OptionalNumber): string {
  return formatDecimal(value, 0);
}

/** Up to four decimals, for a value of unknown magnitude. */
export function formatNumber(value: OptionalNumber): string {
  return formatWithOptions(value, { maximumFractionDigits: 4, signDisplay: "negative" });
}

export function formatSigned(value: OptionalNumber, digits = 2): string {
  return formatWithOptions(value, { ...buildDecimalOptions(digits), signDisplay: "exceptZero" });
}

export function formatPercent(share: OptionalNumber, digits = 0): string {
  return formatWithOptions(share, { ...buildDecimalOptions(digits), style: "percent" });
}

/** No estimate is certain, so a probability is never rounded to 0% or 100%. */
export function formatProbability(probability: OptionalNumber): string {
  if (probability == null) return MISSING;
  if (probability > 0.99) return "over 99%";
  return probability < 0.01 ? "under 1%" : formatPercent(probability);
}

export function formatInterval(
  lower: OptionalNumber,
  upper: OptionalNumber,
  formatBound: (value: number) => string = formatSigned,
): string {
  return lower == null || upper == null ? MISSING : `${formatBound(lower)} to ${formatBound(upper)}`;
}

export function formatFileSize(bytes: number): string {
  if (bytes < 1e6) return `${formatDecimal(bytes / 1e3, 1)} kB`;
  return `${formatDecimal(bytes / 1e6, 1)} MB`;
}

export function formatPlural(amount: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(amount)} ${amount === 1 ? noun : nouns}`;
}

const ORDINAL_RULES = new Intl.PluralRules("en-US", { type: "ordinal" });
const ORDINAL_ENDINGS = { one: "st", two: "nd", few: "rd", other: "th", zero: "th", many: "th" };

export function formatOrdinal(rank: number): string {
  const whole = Math.round(rank);
  return `${whole}${ORDINAL_ENDINGS[ORDINAL_RULES.select(whole)]}`;
}

/** The data names a school year by its end: 2023 is 2022–23. */
export function formatSchoolYear(year: number): string {
  return `${year - 1}–${String(year).slice(-2)}`;
}

export function formatGradeName(grade: number): string {
  return grade === 0 ? "Kindergarten" : `Grade ${grade}`;
}

const TIMESTAMP_FORMAT = new Intl.DateTimeFormat("en-US", {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
  timeZone: "UTC",
});

export function formatTimestamp(time: string): string {
  return `${TIMESTAMP_FORMAT.format(new Date(time))} UTC`;
}

/** Turns `WELL_BELOW`, `no-prior-score` or `minStudents` into words. */
export function formatIdentifier(name: string): string {
  const spaced = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.]+/g, " ");
  return capitalise(spaced.toLowerCase());
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const LIST_FORMAT = new Intl.ListFormat("en-GB");

export function formatList(items: readonly string[]): string {
  return LIST_FORMAT.format(items);
}

/** Orders text with its digits read as numbers, so that `S2` precedes `S10`. */
export const compareNaturally = new Intl.Collator("en", { numeric: true }).compare;
