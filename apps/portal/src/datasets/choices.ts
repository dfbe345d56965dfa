import { loadAllNodes } from "@chalkline/api-client";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import type { Option } from "../components/fields.tsx";
import { formatDatasetName } from "../text/dataset-names.ts";

const DATASET_CHOICES = graphql(`
  query DatasetChoices($after: String) {
    datasets(first: 1000, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        familyId
        name
        version
        subjects
        retention {
          destroyed
        }
      }
    }
  }
`);

/** The datasets as options of a form, newest first. Only a filter offers those whose student rows are gone. */
export async function loadDatasetOptions({ includeDestroyed = false } = {}): Promise<
  (Option & { familyId: string; name: string; subjects: string[] })[]
> {
  const datasets = await loadAllNodes(
    async (after) => (await executeQuery(DATASET_CHOICES, { after })).datasets,
  );
  return datasets
    .filter(({ retention }) => includeDestroyed || !retention.destroyed)
    .map((dataset) => ({
      value: dataset.id,
      label: formatDatasetName(dataset) + (dataset.retention.destroyed ? " (student rows destroyed)" : ""),
      familyId: dataset.familyId,
      name: dataset.name,
      subjects: dataset.subjects,
    }));
}
