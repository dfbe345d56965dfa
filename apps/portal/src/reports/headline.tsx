import { formatGradeName, formatSchoolYear } from "@chalkline/reports/format";
import {
  computeYearResults,
  hasOneSubject,
  isForecast,
  selectHeadline,
  type YearResult,
} from "@chalkline/reports/selection";
import {
  COMPOSITE_NOTE,
  describeAchievement,
  describeMissingYear,
  describeMultiYearPosition,
  describeSample,
  formatPeriodName,
  formatSubjectName,
  SINGLE_YEAR_NOTE,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { Card } from "../components/layout.tsx";
import { LatestMedians } from "./medians.tsx";
import { EstimateLink } from "./columns.tsx";
import type { Estimate, Report } from "./fragments.ts";
import { ReportLabels } from "./labels.tsx";
import { getEstimateHref } from "./links.ts";
import { Verdict } from "./verdict.tsx";

interface HeadlineProps {
  readonly report: Report;
  /** One unit's estimates in that run. */
  readonly estimates: readonly Estimate[];
  /** The mean standardised score of the unit's students, by year. */
  readonly achievement?: ReadonlyMap<number, number | null>;
  readonly brief?: boolean;
}

interface PeriodResultProps extends Pick<HeadlineProps, "report" | "brief"> {
  readonly title: string;
  readonly note?: string | false | null;
  readonly result: YearResult<Estimate>;
}

function Sources({
  title,
  result: { parts, estimate },
}: Pick<PeriodResultProps, "title" | "result">): ReactNode {
  if (parts.length === 1) {
    const label = estimate === null ? "See who was left out" : "How was this produced?";
    return (
      <p className="screen-only">
        <a
          href={getEstimateHref(parts[0]) + (estimate === null ? "/students" : "")}
          aria-label={`${label} ${title}`}
        >
          {label}
        </a>
      </p>
    );
  }
  return (
    <p className="row small">
      {estimate !== null && <span className="muted">The average, by students, of:</span>}
      {parts.map((part) => (
        <span key={part.id}>
          {part.grade !== null && formatGradeName(part.grade)} <EstimateLink estimate={part} />
        </span>
      ))}
    </p>
  );
}

function PeriodResult({ title, note, result, report, brief }: PeriodResultProps): ReactNode {
  return (
    <div className="stack">
      <div>
        <h3>{title}</h3>
        <p className="muted small">
          {describeSample({ ...result, subject: report.subject }, isForecast(report))}
        </p>
      </div>
      <Verdict report={report} estimate={result} brief={brief} />
      {note && <p className="muted small">{note}</p>}
      <Sources title={title} result={result} />
    </div>
  );
}

export function getHeadlineId(report: Report): string {
  return `headline-${report.id}`;
}

/** One teacher's or school's latest year in one subject, with the multi-year result beside it. */
export function Headline({ report, estimates, achievement, brief }: HeadlineProps): ReactNode {
  const { latestYear, multiYear, isSingleYearRating } = selectHeadline(estimates, report.levelRule);
  const lastPublishedYear = Math.max(...report.periods.map(({ year }) => year ?? 0));
  const shared = { report, brief };
  const yearName = latestYear && formatSchoolYear(latestYear.lastYear);
  const meanScore = latestYear && achievement?.get(latestYear.lastYear);
  const positionNote =
    multiYear?.span === "TO_DATE" &&
    describeMultiYearPosition(multiYear, computeYearResults(estimates, report.levelRule));
  return (
    <Card id={getHeadlineId(report)} title={formatSubjectName(report.subject)}>
      <LatestMedians report={report} estimates={estimates} />
      <div className="columns periods">
        {latestYear && (
          <PeriodResult
            {...shared}
            title={isForecast(report) ? `Forecast for ${yearName}` : `Latest year, ${yearName}`}
            result={latestYear}
            note={
              latestYear.lastYear < lastPublishedYear &&
              describeMissingYear(lastPublishedYear, latestYear.unitKind, isForecast(report))
            }
          />
        )}
        {multiYear && (
          <PeriodResult
            {...shared}
            title={formatPeriodName(multiYear)}
            note={isSingleYearRating ? SINGLE_YEAR_NOTE : positionNote}
            result={{ ...multiYear, parts: [multiYear] }}
          />
        )}
      </div>
      {meanScore != null && (
        <p>
          <strong>Achievement in {yearName}.</strong> {describeAchievement(meanScore)}
        </p>
      )}
      {!hasOneSubject(report) && <p className="muted small">{COMPOSITE_NOTE}</p>}
      <ReportLabels report={report} />
    </Card>
  );
}
