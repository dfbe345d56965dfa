import { formatCount, formatDecimal, formatPlural, type OptionalNumber } from "@chalkline/reports/format";
import { RELIABILITY_USES } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { LineChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Stats } from "../components/content.tsx";

export const GENERALIZABILITY = graphql(`
  fragment GeneralizabilityFigures on Generalizability {
    g
    phi
    cohorts
    students
    target
    cohortsForG
    cohortsForPhi
    decisionStudy {
      cohorts
      students
      observedSize
      g
      phi
    }
  }
`);

const { g: RANKS, phi: LEVELS } = RELIABILITY_USES;

interface DecisionStudyProps {
  readonly generalizability: ResultOf<typeof GENERALIZABILITY>;
}

/** With two decimals, 0.897 would look as if it met a target of 0.90. */
function formatReliability(value: OptionalNumber): string {
  return formatDecimal(value, 3);
}

function formatCohortsNeeded(cohorts: number | null): string {
  return cohorts === null ? "Out of reach" : formatPlural(cohorts, "cohort");
}

/** How reliability rises with the number of cohorts behind a school's figure. */
export function ReliabilityFigure({
  generalizability: { target, decisionStudy },
}: DecisionStudyProps): ReactNode {
  const points = decisionStudy
    .filter(({ observedSize }) => observedSize)
    .flatMap((row) => [
      { series: RANKS, x: row.cohorts, y: row.g },
      { series: LEVELS, x: row.cohorts, y: row.phi },
    ]);
  return (
    <Figure
      title="Reliability by number of cohorts"
      rows={decisionStudy}
      columns={[
        { header: "Cohorts", value: (row) => row.cohorts, format: formatCount },
        { header: "Students in each", value: (row) => row.students, format: formatCount },
        { header: RANKS, value: (row) => row.g, format: formatReliability },
        { header: LEVELS, value: (row) => row.phi, format: formatReliability },
      ]}
    >
      <LineChart
        label={`Reliability by number of cohorts, against a target of ${formatDecimal(target)}`}
        points={points}
        xAxis="Cohorts"
        yAxis="Reliability"
        reference={{ value: target, label: `Reliable enough: ${formatDecimal(target)}` }}
      />
    </Figure>
  );
}

/** The generalizability coefficients by their statistical names, for researchers. */
export function DecisionStudy({ generalizability }: DecisionStudyProps): ReactNode {
  const { g, phi, cohorts, students, cohortsForG, cohortsForPhi } = generalizability;
  return (
    <>
      <Stats
        items={[
          {
            label: "To rank schools reliably",
            value: formatCohortsNeeded(cohortsForG),
            note: `G is now ${formatDecimal(g)}`,
          },
          {
            label: "To judge against a standard",
            value: formatCohortsNeeded(cohortsForPhi),
            note: `Φ is now ${formatDecimal(phi)}`,
          },
          {
            label: "In the data",
            value: formatPlural(cohorts, "cohort"),
            note: `About ${formatCount(students)} students each`,
          },
        ]}
      />
      <ReliabilityFigure generalizability={generalizability} />
    </>
  );
}
