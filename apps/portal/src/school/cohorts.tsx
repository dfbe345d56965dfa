import { formatIdentifier, formatPercent } from "@chalkline/reports/format";
import { chooseReport, filterByRun, hasSection } from "@chalkline/reports/selection";
import {
  createSubjectLabeller,
  describeCohortReliability,
  formatSubjectName,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { BarChart, EstimateTrend } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Empty } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { ReportChoices } from "../reports/choices.tsx";
import { ESTIMATE_COLUMNS, PERIOD_COLUMN } from "../reports/columns.tsx";
import { GENERALIZABILITY, ReliabilityFigure } from "../reports/decision-study.tsx";
import { MissingResults } from "./missing-results.tsx";
import type { SchoolProps } from "./school-page.tsx";

const COHORT_SUMMARY = graphql(
  `
    query CohortSummary($runId: ID!) {
      run(id: $runId) {
        summary {
          notes
          variances {
            name
            share
          }
          generalizability {
            ...GeneralizabilityFigures
          }
          quartileChanges {
            between
            schools
            moved
          }
        }
      }
    }
  `,
  [GENERALIZABILITY],
);

const SOURCES = new Map([
  ["school", "Lasting differences between schools"],
  ["cohortSchool", "One cohort at one school"],
  ["cohort", "A cohort everywhere"],
  ["student", "Differences between students"],
  ["residual", "Everything else"],
]);

function computeMovedShare(changes: readonly { schools: number; moved: number[] }[]): number {
  const schools = changes.reduce((sum, change) => sum + change.schools, 0);
  return 1 - changes.reduce((sum, change) => sum + change.moved[0], 0) / schools;
}

export async function SchoolCohorts({ school, query }: SchoolProps): Promise<ReactNode> {
  const cohortRuns = school.runs.filter((run) => hasSection(run, "cohorts"));
  const rated = cohortRuns.filter((run) =>
    filterByRun(school.estimates, run).some(({ estimate }) => estimate !== null),
  );
  const choices = rated.length > 0 ? rated : cohortRuns;
  const report = chooseReport(choices, query.run);
  if (!report) {
    return (
      <MissingResults
        school={school}
        results="results by cohort"
        isSource={(model) => hasSection(model, "cohorts")}
        requirement="They follow students through three particular grades, and count toward the school where they took the last two."
      />
    );
  }
  const summary = (await executeQuery(COHORT_SUMMARY, { runId: report.id })).run?.summary;
  const estimates = filterByRun(school.estimates, report);
  const cohortCount = estimates.filter(({ span, estimate }) => span === "YEAR" && estimate !== null).length;
  const getLabel = createSubjectLabeller([report]);
  const sources = (summary?.variances ?? []).flatMap(({ name, share }) =>
    share === null ? [] : { label: SOURCES.get(name) ?? formatIdentifier(name), value: share },
  );
  const movement = (["COHORTS", "SUBJECTS"] as const).flatMap((between) => {
    const changes = summary?.quartileChanges.filter((change) => change.between === between) ?? [];
    const where =
      between === "COHORTS" ? "from one cohort to the next" : "between subjects in the same cohort";
    return changes.length === 0
      ? []
      : `${formatPercent(computeMovedShare(changes))} of schools move to another quarter of the ranking ${where}.`;
  });
  return (
    <>
      <div className="row">
        <ReportChoices reports={choices} chosen={report} />
      </div>
      <Card
        title="Each cohort's result"
        description={`${formatSubjectName(report.subject)}. A cohort is the students who pass through ${report.variant ?? "three grades"} together. It is named by its last year.`}
      >
        {estimates.some(({ estimate }) => estimate !== null) ? (
          <Figure
            title="Results by cohort"
            rows={estimates}
            columns={[PERIOD_COLUMN, { header: "Subject", value: getLabel }, ...ESTIMATE_COLUMNS]}
          >
            <EstimateTrend
              label="Each cohort's growth, with 95% ranges"
              estimates={estimates.filter(({ span }) => span === "YEAR")}
              getLabel={getLabel}
            />
          </Figure>
        ) : (
          <Empty title="No cohort of this school has a result">
            {[...new Set(estimates.map(({ withheld }) => withheld))].join(" ")}
          </Empty>
        )}
      </Card>
      <Card
        id="reliability"
        title="How many cohorts does a reliable figure take?"
        description={[`${formatSubjectName(report.subject)}.`, ...movement].join(" ")}
      >
        {summary?.generalizability ? (
          <>
            <p className="lead">
              {describeCohortReliability(cohortCount, summary.generalizability).join(" ")}
            </p>
            <ReliabilityFigure generalizability={summary.generalizability} />
          </>
        ) : (
          <Empty title="It takes two cohorts to tell">{summary?.notes.join(" ")}</Empty>
        )}
      </Card>
      {sources.length > 0 && (
        <Card
          title="Why scores differ"
          description={`${formatSubjectName(report.subject)}, across all schools: the share of the differences in scores, beyond what earlier scores predict, that comes from each source.`}
        >
          <Figure
            title="Sources of variation"
            about={{ Subject: formatSubjectName(report.subject) }}
            rows={sources}
            columns={[
              { header: "Source", value: ({ label }) => label },
              { header: "Share", value: ({ value }) => value, format: (share) => formatPercent(share, 1) },
            ]}
          >
            <BarChart
              label="Share of variation by source"
              bars={sources}
              format={(share) => formatPercent(share, 1)}
            />
          </Figure>
        </Card>
      )}
    </>
  );
}
