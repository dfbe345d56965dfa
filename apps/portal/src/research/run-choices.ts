import { formatTimestamp } from "@chalkline/reports/format";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { formatDatasetName } from "../text/dataset-names.ts";
import type { Option } from "../components/fields.tsx";
import { formatRunName, getRunStatus, RUN_STATUS } from "../runs/status.tsx";

const RUN_CHOICES = graphql(
  `
    query RunChoices($datasetId: ID) {
      runs(kind: MODEL, finished: true, datasetId: $datasetId, first: 200) {
        nodes {
          ...RunStatus
          createdAt
          dataset {
            name
            version
          }
        }
      }
    }
  `,
  [RUN_STATUS],
);

/** The latest finished model runs as options of a form. Without a dataset, each names its own. */
export async function loadRunOptions(datasetId?: string): Promise<Option[]> {
  const { runs } = await executeQuery(RUN_CHOICES, { datasetId });
  return runs.nodes.map((run) => ({
    value: run.id,
    label: [
      formatRunName(run),
      getRunStatus(run).label,
      !datasetId && run.dataset && formatDatasetName(run.dataset),
      formatTimestamp(run.createdAt),
    ]
      .filter(Boolean)
      .join(" · "),
  }));
}
