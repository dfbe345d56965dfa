import {
  formatCount,
  formatIdentifier,
  formatInterval,
  formatPercent,
  formatPlural,
} from "@chalkline/reports/format";
import { sortDistinct } from "@chalkline/reports/selection";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { Histogram, LineChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Notice, Stats } from "../../components/content.tsx";
import { Card, Choices } from "../../components/layout.tsx";
import { buildQueryString, type Query } from "../../text/url.ts";
import { STATISTIC, buildLinePoint, buildStatisticColumns, buildStatisticItem } from "../statistics.tsx";
import { CutSlider } from "./cut-slider.tsx";

export const DESELECTION = graphql(
  `
    fragment DeselectionFigures on TenureResult {
      cut
      window
      expected {
        method
        window
        cut
        gains {
          years
          gain {
            ...StatisticFigures
          }
        }
        wronglyRemoved {
          ...StatisticFigures
        }
      }
      replay {
        binEdges
        allByBin
        cuts {
          cut
          removedByBin
          kept {
            ...StatisticFigures
          }
          removed {
            ...StatisticFigures
          }
          gain {
            ...StatisticFigures
          }
          gainWithReplacement {
            ...StatisticFigures
          }
        }
      }
    }
  `,
  [STATISTIC],
);

type Result = ResultOf<typeof DESELECTION>;

function Expected({ rules, window }: { rules: Result["expected"]; window: number }): ReactNode {
  const chosen = rules.find((rule) => rule.window === window);
  const rows = rules.flatMap((rule) =>
    rule.gains.map((gain) => ({ basis: `${formatPlural(rule.window, "year")} of estimates`, ...gain })),
  );
  return (
    <>
      <Stats
        items={[
          ...(chosen?.gains ?? [])
            .filter((_, index, all) => index === 0 || index === all.length - 1)
            .map(({ years, gain }) =>
              buildStatisticItem(`Expected gain after ${formatPlural(years, "year")}`, gain),
            ),
          buildStatisticItem("Removed, yet truly above the cut", chosen?.wronglyRemoved, formatPercent),
        ]}
      />
      <Figure
        title="Expected gain"
        rows={rows}
        columns={[
          { header: "Decided on", value: (row) => row.basis },
          { header: "Years after", value: (row) => row.years, format: formatCount },
          ...buildStatisticColumns<(typeof rows)[number]>("Gain", (row) => row.gain),
        ]}
      >
        <LineChart
          label="The expected gain in the years after the decision"
          points={rows.map(({ basis, years, gain }) => buildLinePoint(basis, years, gain))}
          xAxis="Years after the decision"
          yAxis="Gain (standard deviations)"
          reference={{ value: 0, label: "No gain" }}
        />
      </Figure>
    </>
  );
}

function Replayed({ replay, cut }: { replay: NonNullable<Result["replay"]>; cut: number }): ReactNode {
  const chosen = replay.cuts.find((candidate) => candidate.cut === cut);
  if (!chosen) return <Notice>Too few teachers fall on one side of this cut to replay it.</Notice>;
  const bins = replay.allByBin.map((all, bin) => ({
    from: replay.binEdges[bin],
    to: replay.binEdges[bin + 1],
    all,
    part: chosen.removedByBin[bin],
  }));
  return (
    <>
      <h3>Replayed on teachers who in fact stayed</h3>
      <Stats
        items={[
          buildStatisticItem("Later effect of those kept", chosen.kept),
          buildStatisticItem("Of those removed", chosen.removed),
          buildStatisticItem("Gain", chosen.gain),
          buildStatisticItem("Gain if novices replace them", chosen.gainWithReplacement),
        ]}
      />
      <Figure
        title="Later effects of removed teachers"
        rows={bins}
        columns={[
          { header: "Later effect", value: ({ from, to }) => formatInterval(from, to) },
          { header: "All teachers", value: (bin) => bin.all, format: formatCount },
          { header: "Removed", value: (bin) => bin.part, format: formatCount },
        ]}
      >
        <Histogram
          label="The later effects of all teachers, and of those who would be removed"
          bins={bins}
          names={["All teachers", "Removed"]}
          xAxis="Effect in the first tenured year"
          yAxis="Teachers"
        />
      </Figure>
    </>
  );
}

export function Deselection({ result, query }: { result: Result; query: Query }): ReactNode {
  const { expected, replay, window } = result;
  const cuts = sortDistinct([...expected, ...(replay?.cuts ?? [])].map(({ cut }) => cut));
  if (cuts.length === 0) return null;
  const cut = cuts.find((candidate) => candidate === Number(query.cut)) ?? result.cut;
  const methods = [...new Set(expected.map(({ method }) => method))];
  const method = methods.find((candidate) => candidate === query.rule) ?? methods[0];
  const rules = expected.filter((rule) => rule.cut === cut && rule.method === method);
  return (
    <Card
      id="deselection"
      title="Removing the lowest-rated teachers"
      description={`Decided on ${formatPlural(window, "year")} of estimates. Gains are in standard deviations of student scores.`}
      actions={
        <Choices
          label="Rule for the variance split"
          links={methods.map((rule) => ({
            label: formatIdentifier(rule),
            href: `${buildQueryString(query, { rule })}#deselection`,
            current: rule === method,
          }))}
        />
      }
    >
      <CutSlider cuts={cuts} chosen={cut} query={query} />
      {rules.length > 0 && <Expected rules={rules} window={window} />}
      {replay && <Replayed replay={replay} cut={cut} />}
    </Card>
  );
}
