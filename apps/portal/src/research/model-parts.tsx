import {
  formatCount,
  formatDecimal,
  formatIdentifier,
  formatPercent,
  formatSchoolYear,
} from "@chalkline/reports/format";
import { hasSection } from "@chalkline/reports/selection";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { LineChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Card } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { Calibration, CALIBRATION, ProjectionTargets } from "../projections/calibration.tsx";
import { GoodnessOfFit, PERCENTILE_TEST } from "./goodness-of-fit.tsx";
import type { Query } from "../text/url.ts";
import { formatTestName } from "./statistics.tsx";

export const MODEL_PARTS = graphql(
  `
    fragment ModelPartFigures on ModelSummary {
      percentileTests {
        ...PercentileTestFigures
      }
      projection {
        ...ProjectionFigures
      }
      autocovariances {
        lag
        covariance
        pairs
        estimated
      }
      layeredCohorts {
        firstYear
        firstGrade
        students
        persistence
        variances {
          subject
          grade
          teachers
          variance
        }
      }
      cells {
        subject
        year
        grade
        units
        students
        signal
        noise
        correctedForTestError
      }
      cohorts {
        year
        schools
        students
        variances {
          name
          variance
        }
      }
      quartileChanges {
        fromSubject
        fromYear
        toSubject
        toYear
        schools
        correlation
        moved
      }
    }
  `,
  [PERCENTILE_TEST, CALIBRATION],
);

type Parts = ResultOf<typeof MODEL_PARTS>;

const formatVariance = (value: number | null | undefined): string => formatDecimal(value, 5);

function Drift({ autocovariances }: Parts): ReactNode {
  return (
    <Card title="Drift" description="The covariance of a teacher's years, by the time between them.">
      <Figure
        title="Covariance by lag"
        rows={autocovariances}
        columns={[
          { header: "Lag", value: (row) => row.lag, format: formatCount },
          { header: "Covariance", value: (row) => row.covariance, format: formatVariance },
          { header: "Pairs", value: (row) => row.pairs, format: formatCount },
          { header: "Source", value: (row) => (row.estimated ? "Estimated" : "Repeats the last") },
        ]}
      >
        <LineChart
          label="Covariance at each lag"
          points={autocovariances.map(({ lag, covariance }) => ({
            series: "Covariance",
            x: lag,
            y: covariance,
          }))}
          xAxis="Years apart"
          yAxis="Covariance"
          reference={{ value: 0, label: "No link" }}
        />
      </Figure>
    </Card>
  );
}

function LayeredCohorts({ layeredCohorts, query }: Parts & { query: Query }): ReactNode {
  const rows = layeredCohorts.flatMap((cohort) => cohort.variances.map((layer) => ({ ...cohort, ...layer })));
  return (
    <Card
      title="Each cohort"
      description="Persistence is the share of a teacher's effect that remains after one year, two years, and so on."
    >
      <Table
        title="Variances and persistence"
        sortWith={query}
        rows={rows}
        columns={[
          {
            header: "Cohort",
            value: (row) => `Grade ${row.firstGrade} in ${formatSchoolYear(row.firstYear)}`,
          },
          { header: "Subject", value: (row) => row.subject },
          { header: "Grade", value: (row) => row.grade, format: formatCount },
          { header: "Teachers", value: (row) => row.teachers, format: formatCount },
          { header: "Variance", value: (row) => row.variance, format: formatVariance },
          {
            header: "Persistence",
            value: (row) => row.persistence.map((value) => formatDecimal(value, 2)).join(", "),
            priority: "secondary",
          },
        ]}
      />
    </Card>
  );
}

function Cells({ cells, query }: Parts & { query: Query }): ReactNode {
  return (
    <Card
      title="Each grade and year"
      description="Signal is the variance between units that sampling noise does not explain. Estimates are withheld where there is none."
    >
      <Table
        title="Signal and noise"
        rows={cells}
        sortWith={query}
        columns={[
          { header: "Test", value: formatTestName },
          { header: "Units", value: (cell) => cell.units, format: formatCount },
          { header: "Students", value: (cell) => cell.students, format: formatCount, priority: "secondary" },
          { header: "Signal", value: (cell) => cell.signal, format: formatVariance },
          { header: "Noise", value: (cell) => cell.noise, format: formatVariance },
          {
            header: "Corrected for test error",
            value: (cell) => (cell.correctedForTestError ? "Yes" : "No"),
            priority: "secondary",
          },
        ]}
      />
    </Card>
  );
}

function Cohorts({ cohorts }: Parts): ReactNode {
  return (
    <Card title="Each cohort's variances">
      <Table
        title="Variances by cohort"
        rows={cohorts}
        columns={[
          { header: "Cohort", value: ({ year }) => formatSchoolYear(year) },
          {
            header: "Schools",
            value: (cohort) => cohort.schools,
            format: formatCount,
            priority: "secondary",
          },
          {
            header: "Students",
            value: (cohort) => cohort.students,
            format: formatCount,
            priority: "secondary",
          },
          ...cohorts[0].variances.map(({ name }): Column<Parts["cohorts"][number]> => ({
            header: formatIdentifier(name),
            value: (cohort) => cohort.variances.find((part) => part.name === name)?.variance,
            format: formatVariance,
          })),
        ]}
      />
    </Card>
  );
}

function QuartileChanges({ quartileChanges }: Parts): ReactNode {
  return (
    <Card
      title="Changes of quartile"
      description="The share of schools that move, between cohorts and between subjects."
    >
      <Table
        title="Changes of quartile"
        rows={quartileChanges}
        columns={[
          {
            header: "From",
            value: (row) => formatTestName({ subject: row.fromSubject, year: row.fromYear }),
          },
          { header: "To", value: (row) => formatTestName({ subject: row.toSubject, year: row.toYear }) },
          { header: "Correlation", value: (row) => row.correlation, format: formatDecimal },
          ...["Stay", "Move one", "Move two", "Move three"].map(
            (header, steps): Column<Parts["quartileChanges"][number]> => ({
              header,
              value: (row) => row.moved[steps] / row.schools,
              format: formatPercent,
              priority: steps > 0 ? "secondary" : undefined,
            }),
          ),
        ]}
      />
    </Card>
  );
}

interface ModelPartsProps {
  readonly run: { readonly name: string };
  readonly summary: Parts;
  readonly query: Query;
}

/** The sections of its details that the run's model declares for display. */
export function ModelParts({ run, summary, query }: ModelPartsProps): ReactNode {
  return (
    <>
      {hasSection(run, "autocovariances") && summary.autocovariances.length > 0 && <Drift {...summary} />}
      {hasSection(run, "layeredCohorts") && summary.layeredCohorts.length > 0 && (
        <LayeredCohorts {...summary} query={query} />
      )}
      {hasSection(run, "percentileTests") && <GoodnessOfFit tests={summary.percentileTests} query={query} />}
      {summary.projection && <ProjectionTargets {...summary.projection} />}
      {summary.projection && <Calibration {...summary.projection} />}
      {hasSection(run, "cells") && summary.cells.length > 0 && <Cells {...summary} query={query} />}
      {hasSection(run, "cohorts") && summary.cohorts.length > 0 && <Cohorts {...summary} />}
      {hasSection(run, "cohorts") && summary.quartileChanges.length > 0 && <QuartileChanges {...summary} />}
    </>
  );
}
