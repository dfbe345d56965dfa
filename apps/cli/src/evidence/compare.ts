import { graphql } from "@chalkline/api-client";
import { formatTables } from "../output/format-tables.ts";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import { formatEnumValue } from "../store/enum-values.ts";
import type { ReportFlags } from "../store/options.ts";
import {
  buildDifferenceTables,
  DIFFERENCE_PAGE,
  DIFFERENCE_TOTALS,
  loadDifferenceLists,
} from "./differences.ts";

const COMPARISON = graphql(
  `
    query CompareRuns($beforeId: ID!, $afterId: ID!) {
      compareRuns(beforeId: $beforeId, afterId: $afterId) {
        inputs {
          part
          name
          before
          after
        }
        differences {
          ...DifferenceTotals
        }
      }
    }
  `,
  [DIFFERENCE_TOTALS],
);

const COMPARISON_PAGE = graphql(
  `
    query CompareRunsPage(
      $beforeId: ID!
      $afterId: ID!
      $first: Int!
      $after: String
      $ratings: Boolean!
      $levelChanged: Boolean
    ) {
      compareRuns(beforeId: $beforeId, afterId: $afterId) {
        differences {
          ...DifferencePage
        }
      }
    }
  `,
  [DIFFERENCE_PAGE],
);

export function compareRuns(beforeId: string, afterId: string, flags: ReportFlags): Promise<void> {
  return withStoreClient(flags, async (client) => {
    const runIds = { beforeId, afterId };
    const { inputs, differences: totals } = (await executeOperation(client, COMPARISON, runIds)).compareRuns;
    const lists = await loadDifferenceLists(
      async (page) =>
        (await executeOperation(client, COMPARISON_PAGE, { ...runIds, ...page })).compareRuns.differences,
      flags.json,
    );
    const differences = { ...totals, ...lists };
    if (flags.json) return printJson({ inputs, ...differences });
    const inputTable = {
      title: inputs.length > 0 ? "What differs" : "The data, settings and engine are the same.",
      columns: inputs.length > 0 ? ["in", "what", "before", "after"] : [],
      rows: inputs.map(({ part, name, before, after }) => [formatEnumValue(part), name, before, after]),
    };
    console.log(formatTables([inputTable, ...buildDifferenceTables(differences)]));
  });
}
