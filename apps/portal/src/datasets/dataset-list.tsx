import { capitalise, formatCount, formatList } from "@chalkline/reports/format";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import type { Column } from "../components/table-data.ts";
import { formatDatasetName, formatYearSpan } from "../text/dataset-names.ts";
import { buildPath } from "../text/url.ts";
import { formatRetention } from "./retention.tsx";

const DATASETS = graphql(`
  query Datasets($after: String) {
    datasets(first: 50, after: $after) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
        version
        createdAt
        years
        subjects
        retention {
          held
          destroyed
        }
        quality {
          students
          teachers
          schools
        }
      }
    }
  }
`);

type DatasetPage = ResultOf<typeof DATASETS>["datasets"];

export async function loadDatasetPage(after?: string | null): Promise<DatasetPage> {
  return (await executeQuery(DATASETS, { after })).datasets;
}

export const DATASET_COLUMNS: Column<DatasetPage["nodes"][number]>[] = [
  {
    header: "Name",
    value: formatDatasetName,
    cell: (row) => <a href={buildPath`/datasets/${row.id}`}>{formatDatasetName(row)}</a>,
  },
  { header: "Years", value: ({ years }) => formatYearSpan(years) },
  {
    header: "Subjects",
    value: ({ subjects }) => capitalise(formatList(subjects)),
    priority: "secondary",
  },
  { header: "Students", value: ({ quality }) => quality.students, format: formatCount },
  {
    header: "Teachers",
    value: ({ quality }) => quality.teachers,
    format: formatCount,
    priority: "secondary",
  },
  {
    header: "Schools",
    value: ({ quality }) => quality.schools,
    format: formatCount,
    priority: "secondary",
  },
  { header: "Student rows", value: ({ retention }) => formatRetention(retention) },
  { header: "Stored", time: ({ createdAt }) => createdAt, priority: "secondary" },
];
