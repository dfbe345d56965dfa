import { graphql } from "@chalkline/api-client";
import { formatTables } from "../output/format-tables.ts";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import type { ReportFlags } from "../store/options.ts";

const LIST = graphql(`
  query DatasetsAndRuns {
    datasets {
      nodes {
        id
        name
        version
        createdAt
      }
    }
    runs {
      nodes {
        id
        name
        subject
        datasetId
        state
      }
    }
    published: runs(published: true, first: 1000) {
      nodes {
        id
      }
    }
  }
`);

export async function listDatasetsAndRuns(flags: ReportFlags): Promise<void> {
  const listing = await withStoreClient(flags, (client) => executeOperation(client, LIST, {}));
  const published = new Set(listing.published.nodes.map(({ id }) => id));
  const datasets = listing.datasets.nodes;
  const runs = listing.runs.nodes.map((run) => ({
    ...run,
    state: published.has(run.id) ? "published" : run.state.toLowerCase(),
  }));
  if (flags.json) return printJson({ datasets, runs });
  const tables = [
    { title: "Datasets", columns: ["id", "name", "version", "stored"], rows: datasets.map(Object.values) },
    { title: "Runs", columns: ["id", "name", "subject", "dataset", "state"], rows: runs.map(Object.values) },
  ];
  console.log(formatTables(tables));
}
