import {
  capitalise,
  formatCount,
  formatIdentifier,
  formatPercent,
  formatPlural,
  formatSchoolYear,
} from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Notice, Stats } from "../components/content.tsx";
import { Card, DownloadLink } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import type { Query } from "../text/url.ts";
import { TEST, Tests } from "./tests.tsx";

export const QUALITY = graphql(
  `
    fragment Quality on QualityReport {
      students
      teachers
      schools
      warnings
      tables {
        role
        rows
        usable
        setAside {
          reason
          rows
        }
      }
      matches {
        description
        year
        rows
        matched
        rate
      }
      tests {
        ...Test
      }
    }
  `,
  [TEST],
);

interface QualityReportProps {
  readonly quality: ResultOf<typeof QUALITY>;
  readonly query: Query;
  readonly setAsidePath: string | null;
}

export function QualityReport({ quality, query, setAsidePath }: QualityReportProps): ReactNode {
  const { students, teachers, schools, warnings, tables, matches, tests } = quality;
  const anySetAside = tables.some(({ rows, usable }) => usable < rows);
  return (
    <>
      <Card
        title="Quality report"
        description="Every row is either usable or set aside with a reason."
        actions={
          anySetAside &&
          setAsidePath && <DownloadLink href={setAsidePath}>Download the rows set aside</DownloadLink>
        }
      >
        <Stats
          items={[
            { label: "Students", value: formatCount(students) },
            { label: "Teachers", value: formatCount(teachers) },
            { label: "Schools", value: formatCount(schools) },
            { label: "Tests", value: formatCount(tests.length) },
          ]}
        />
        {warnings.length === 0 ? (
          <Notice tone="good">The checks found nothing that looks wrong.</Notice>
        ) : (
          <Notice tone="caution" title={`${formatPlural(warnings.length, "thing")} to look at`}>
            <ul>
              {warnings.map((warning) => (
                <li key={warning}>{warning}</li>
              ))}
            </ul>
          </Notice>
        )}
        <Table
          title="Rows by file"
          rows={tables}
          columns={[
            { header: "File", value: ({ role }) => formatIdentifier(role) },
            { header: "Read", value: (table) => table.rows, format: formatCount },
            { header: "Usable", value: (table) => table.usable, format: formatCount },
            {
              header: "Set aside",
              value: ({ setAside }) =>
                setAside.map(({ reason, rows }) => `${formatCount(rows)} ${reason}`).join("; ") || "None",
            },
          ]}
        />
      </Card>
      {matches.length > 0 && (
        <Card
          title="How well the files and years join"
          description="A low rate usually means that ids differ between files or years."
        >
          <Table
            title="Match rates"
            rows={matches}
            columns={[
              { header: "What is looked for", value: ({ description }) => capitalise(description) },
              {
                header: "Year",
                value: ({ year }) => (year === null ? "All" : formatSchoolYear(year)),
                nowrap: true,
              },
              { header: "Records", value: (match) => match.rows, format: formatCount, priority: "secondary" },
              {
                header: "Found",
                value: (match) => match.matched,
                format: formatCount,
                priority: "secondary",
              },
              { header: "Rate", value: (match) => match.rate, format: (rate) => formatPercent(rate, 1) },
            ]}
          />
        </Card>
      )}
      {tests.length > 0 && <Tests tests={tests} query={query} />}
    </>
  );
}
