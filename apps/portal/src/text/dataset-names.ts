import { formatSchoolYear } from "@chalkline/reports/format";

export function formatDatasetName({ name, version }: { name: string; version: number }): string {
  return version === 1 ? name : `${name}, version ${version}`;
}

export function formatYearSpan(years: readonly number[]): string {
  const ends = new Set(years.length > 0 ? [Math.min(...years), Math.max(...years)] : []);
  return [...ends].map(formatSchoolYear).join(" to ");
}
