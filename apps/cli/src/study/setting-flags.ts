import type { StudyDefinition } from "@chalkline/estimation/internal";

/** Parses each flag as the first of text, number, text list or number list that its setting's type accepts. */
export function parseSettingFlags({ settings }: StudyDefinition, flags: object): Record<string, unknown> {
  const entries = Object.entries(flags).filter(([name]) => name in settings.shape) as [string, string][];
  return Object.fromEntries(
    entries.map(([name, text]) => {
      const items = text === "" ? [] : text.split(",");
      const candidates = [text, parseNumber(text), items, items.map(parseNumber)];
      const isAccepted = (value: unknown): boolean => {
        const issues = settings.safeParse({ [name]: value }).error?.issues ?? [];
        return issues.every(({ code }) => code !== "invalid_type");
      };
      return [name, candidates.find(isAccepted) ?? text];
    }),
  );
}

function parseNumber(text: string): number {
  return text.trim() === "" ? NaN : Number(text);
}
