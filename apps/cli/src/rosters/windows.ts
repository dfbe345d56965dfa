import assert from "node:assert";
import { graphql, loadAllNodes } from "@chalkline/api-client";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import { formatEnumValue } from "../store/enum-values.ts";
import type { ReportFlags } from "../store/options.ts";
import { JOB_PROGRESS, waitForJob } from "../store/wait-for-job.ts";
import { printRows } from "./print-rows.ts";

const OPEN = graphql(`
  mutation OpenRosterWindow($datasetId: ID!, $year: Int) {
    window: openRosterWindow(datasetId: $datasetId, year: $year) {
      id
      year
      schoolCount
    }
  }
`);

export async function openWindow(datasetId: string, flags: ReportFlags & { year?: number }): Promise<void> {
  const { window } = await withStoreClient(flags, (client) =>
    executeOperation(client, OPEN, { datasetId, year: flags.year }),
  );
  if (flags.json) return printJson(window);
  console.log(`Opened roster window ${window.id} for ${window.year}. Schools: ${window.schoolCount}.`);
}

const IMPORT_NAMES = graphql(`
  mutation ImportStudentNames($windowId: ID!, $uploadId: ID!) {
    nameCount: importStudentNames(windowId: $windowId, uploadId: $uploadId)
  }
`);

export async function importNames(windowId: string, file: string, flags: ReportFlags): Promise<void> {
  const result = await withStoreClient(flags, async (client) =>
    executeOperation(client, IMPORT_NAMES, { windowId, uploadId: await client.upload(file) }),
  );
  if (flags.json) return printJson(result);
  console.log(`Names stored: ${result.nameCount}.`);
}

const WINDOWS = graphql(`
  query RosterWindows($after: String) {
    rosterWindows(first: 100, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        year
        state
        schoolCount
        approvedSchoolCount
      }
    }
  }
`);

export async function listWindows(flags: ReportFlags): Promise<void> {
  const windows = await withStoreClient(flags, (client) =>
    loadAllNodes(async (after) => (await executeOperation(client, WINDOWS, { after })).rosterWindows),
  );
  printRows(
    "Roster windows",
    windows.map((window) => ({ ...window, state: formatEnumValue(window.state) })),
    flags,
  );
}

const CLOSE = graphql(`
  mutation CloseRosterWindow($id: ID!, $allowOutstanding: Boolean!) {
    job: closeRosterWindow(id: $id, allowOutstanding: $allowOutstanding) {
      id
    }
  }
`);

const CLOSING_JOB = graphql(
  `
    query RosterJob($id: ID!, $waitSeconds: Float!) {
      job(id: $id, waitSeconds: $waitSeconds) {
        ...JobProgress
      }
    }
  `,
  [JOB_PROGRESS],
);

const OUTCOME = graphql(`
  query RosterOutcome($id: ID!) {
    rosterWindow(id: $id) {
      newDataset {
        id
      }
      changes {
        totalCount
      }
    }
  }
`);

export async function closeWindow(
  id: string,
  flags: ReportFlags & { allowOutstanding?: boolean },
): Promise<void> {
  const { rosterWindow } = await withStoreClient(flags, async (client) => {
    const { job } = await executeOperation(client, CLOSE, {
      id,
      allowOutstanding: flags.allowOutstanding ?? false,
    });
    await waitForJob(client, CLOSING_JOB, job.id);
    return executeOperation(client, OUTCOME, { id });
  });
  assert(rosterWindow, `Roster window ${id} does not exist`);
  const [datasetId, changeCount] = [rosterWindow.newDataset?.id ?? null, rosterWindow.changes.totalCount];
  if (flags.json) return printJson({ datasetId, changeCount });
  console.log(
    datasetId === null
      ? "Closed. No link changed, so there is no new dataset version."
      : `Closed. The new version is dataset ${datasetId}. Changed links: ${changeCount}.`,
  );
}

const CHANGES = graphql(`
  query RosterChanges($id: ID!, $after: String) {
    rosterWindow(id: $id) {
      changes(first: 1000, after: $after) {
        pageInfo {
          hasNextPage
          endCursor
        }
        nodes {
          line
          schoolId
          studentId
          subject
          teacherId
          importedShare
          share
          changedBy
          changedAt
          approvedBy
          applied
        }
      }
    }
  }
`);

export async function listChanges(id: string, flags: ReportFlags): Promise<void> {
  const changes = await withStoreClient(flags, (client) =>
    loadAllNodes(async (after) => {
      const { rosterWindow } = await executeOperation(client, CHANGES, { id, after });
      assert(rosterWindow, `Roster window ${id} does not exist`);
      return rosterWindow.changes;
    }),
  );
  printRows("Changed links", changes, flags);
}
