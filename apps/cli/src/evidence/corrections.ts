import assert from "node:assert";
import { graphql, loadAllNodes } from "@chalkline/api-client";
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

export interface ScopeFlags extends ReportFlags {
  readonly allUnits?: boolean;
}

export interface DecisionFlags extends ScopeFlags {
  readonly reason: string;
}

const LIST = graphql(`
  query Corrections($state: CorrectionState, $after: String) {
    corrections(state: $state, first: 1000, after: $after) {
      nodes {
        id
        state
        author
        time
        estimateId
        reason
        decisionReason
        change {
          kind
          studentId
          year
          subject
          score
          teacherId
          toTeacherId
          share
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

const PREVIEW = graphql(
  `
    query PreviewCorrections($ids: [ID!]!, $runId: ID, $scope: AmendmentScope) {
      preview: previewCorrections(ids: $ids, runId: $runId, scope: $scope) {
        presentValues
        run {
          id
        }
        runs {
          id
          name
          subject
        }
        differences {
          ...DifferenceTotals
        }
      }
    }
  `,
  [DIFFERENCE_TOTALS],
);

const PREVIEW_PAGE = graphql(
  `
    query PreviewCorrectionsPage(
      $ids: [ID!]!
      $runId: ID
      $scope: AmendmentScope
      $first: Int!
      $after: String
      $ratings: Boolean!
      $levelChanged: Boolean
    ) {
      preview: previewCorrections(ids: $ids, runId: $runId, scope: $scope) {
        differences {
          ...DifferencePage
        }
      }
    }
  `,
  [DIFFERENCE_PAGE],
);

const ACCEPT = graphql(`
  mutation AcceptCorrections($ids: [ID!]!, $reason: String!, $scope: AmendmentScope) {
    acceptCorrections(ids: $ids, reason: $reason, scope: $scope) {
      outcome
      decision {
        newDatasetId
      }
      newRuns {
        id
        name
        subject
      }
    }
  }
`);

const DECLINE = graphql(`
  mutation DeclineCorrection($id: ID!, $reason: String!) {
    declineCorrection(id: $id, reason: $reason) {
      id
    }
  }
`);

function getScope({ allUnits }: ScopeFlags): "ALL" | "OWN" {
  return allUnits ? "ALL" : "OWN";
}

function formatChange(change: Record<string, string | number | null> | null): string {
  return Object.entries(change ?? {})
    .filter(([, value]) => value !== null)
    .map(([name, value]) => (name === "kind" ? formatEnumValue(String(value)) : `${name}=${value}`))
    .join(" ");
}

export async function listCorrections(flags: ReportFlags & { all?: boolean }): Promise<void> {
  const state = flags.all ? null : "PENDING";
  const corrections = await withStoreClient(flags, (client) =>
    loadAllNodes(async (after) => (await executeOperation(client, LIST, { state, after })).corrections),
  );
  if (flags.json) return printJson({ corrections });
  const rows = corrections.map(({ id, state, author, change, reason }) => [
    id,
    formatEnumValue(state),
    author,
    formatChange(change),
    reason,
  ]);
  console.log(
    formatTables([{ title: "Corrections", columns: ["id", "state", "by", "change", "reason"], rows }]),
  );
}

export function previewCorrections(ids: string[], flags: ScopeFlags & { run?: string }): Promise<void> {
  return withStoreClient(flags, async (client) => {
    const variables = { ids, runId: flags.run, scope: getScope(flags) };
    const { preview } = await executeOperation(client, PREVIEW, variables);
    assert(preview, "previewCorrections returned null without an error");
    const { run, runs, presentValues } = preview;
    const lists = await loadDifferenceLists(async (page) => {
      const { preview } = await executeOperation(client, PREVIEW_PAGE, { ...variables, ...page });
      assert(preview, "previewCorrections returned null without an error");
      return preview.differences;
    }, flags.json);
    const differences = { ...preview.differences, ...lists };
    if (flags.json) return printJson({ runId: run.id, runs, presentValues, ...differences });
    const runTable = {
      title: "Runs that would get new figures",
      columns: ["id", "model", "subject", ""],
      rows: runs.map(({ id, name, subject }) => [id, name, subject, id === run.id ? "shown below" : ""]),
    };
    const valueTable = {
      title: "Present values",
      columns: ["correction", "score or share"],
      rows: [...new Set(ids)].map((id, index) => [id, presentValues[index]]),
    };
    console.log(formatTables([valueTable, runTable, ...buildDifferenceTables(differences)]));
  });
}

export function acceptCorrections(ids: string[], flags: DecisionFlags): Promise<void> {
  return withStoreClient(flags, async (client) => {
    const variables = { ids, reason: flags.reason, scope: getScope(flags) };
    const [{ decision, outcome, newRuns }] = (await executeOperation(client, ACCEPT, variables))
      .acceptCorrections;
    assert(decision, "The accepted correction has no decision");
    if (flags.json)
      return printJson({ datasetId: decision.newDatasetId, runIds: newRuns.map(({ id }) => id) });
    console.log(`Stored as dataset ${decision.newDatasetId}`);
    const status = outcome === "AMENDED" ? "which amends what schools see" : "a draft to be published";
    for (const { id, name, subject } of newRuns)
      console.log(`Stored ${name} in ${subject} as run ${id}, ${status}.`);
  });
}

export async function declineCorrection(id: string, flags: DecisionFlags): Promise<void> {
  await withStoreClient(flags, (client) => executeOperation(client, DECLINE, { id, reason: flags.reason }));
  console.log(`Declined correction ${id}.`);
}
