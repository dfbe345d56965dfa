import { formatSchoolYear, formatTimestamp } from "@chalkline/reports/format";
import { selectPreferredBySubject, sortByPreference } from "@chalkline/reports/selection";
import { formatSubjectName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { Choices } from "../components/layout.tsx";
import { buildQueryString, type Query } from "../text/url.ts";
import type { Report } from "./fragments.ts";

interface ChoiceProps {
  readonly query: Query;
  /** Where in the page to come back to. */
  readonly anchor?: string;
}

/** Chooses among published runs by subject and then, where there are several, by method. It keeps the period. */
export function ReportChoices({
  reports,
  chosen,
  query: { span, year } = {},
  anchor = "",
}: Partial<ChoiceProps> & { reports: readonly Report[]; chosen: Report }): ReactNode {
  const buildHref = (report: Report): string => buildQueryString({ run: report.id, span, year }) + anchor;
  const subjects = selectPreferredBySubject(reports).map((best) => {
    const sameMethod = [chosen, ...reports].find(
      ({ subject, name, variant }) =>
        subject === best.subject && name === chosen.name && variant === chosen.variant,
    );
    return {
      label: formatSubjectName(best.subject),
      href: buildHref(sameMethod ?? best),
      current: best.subject === chosen.subject,
    };
  });
  const ofSubject = sortByPreference(reports).filter(({ subject }) => subject === chosen.subject);
  const methods = ofSubject.map((report) => {
    const hasDuplicateModel = ofSubject.some(
      (other) => other !== report && other.name === report.name && other.variant === report.variant,
    );
    const title = [report.title, report.variant].filter(Boolean).join(", ");
    const label =
      hasDuplicateModel && report.finishedAt ? `${title}, ${formatTimestamp(report.finishedAt)}` : title;
    return { label, href: buildHref(report), current: report === chosen };
  });
  return (
    <>
      <Choices label="Subject" links={subjects} />
      <Choices label="Method" links={methods} />
    </>
  );
}

export function YearChoices({
  years,
  chosen,
  query,
  anchor = "",
}: ChoiceProps & { years: readonly number[]; chosen: number | null | undefined }): ReactNode {
  const links = years.map((year) => ({
    label: formatSchoolYear(year),
    href: buildQueryString(query, { year }) + anchor,
    current: year === chosen,
  }));
  return <Choices label="School year" links={links} />;
}
