import assert from "node:assert";
import { graphql, type ResultOf } from "@chalkline/api-client";
import { readSettingsFile } from "../files/settings-file.ts";
import { formatTables } from "../output/format-tables.ts";
import { printJson } from "../output/print.ts";
import { executeOperation, type StoreClient, withStoreClient } from "../store/client.ts";
import { formatEnumValue } from "../store/enum-values.ts";
import type { ReportFlags } from "../store/options.ts";
import { JOB_PROGRESS, waitForJob } from "../store/wait-for-job.ts";

export interface CreateFlags extends ReportFlags {
  readonly name: string;
  readonly plan?: string;
  readonly defaultPlan?: boolean;
}

export interface PublishFlags extends ReportFlags {
  readonly appealDays?: number;
}

const RELEASE_SUMMARY = graphql(`
  fragment ReleaseSummary on Release {
    id
    name
    state
    publishedAt
    appealsCloseAt
  }
`);

const RELEASES = graphql(
  `
    query Releases {
      releases(first: 1000) {
        nodes {
          ...ReleaseSummary
        }
      }
    }
  `,
  [RELEASE_SUMMARY],
);

const RELEASE = graphql(
  `
    query Release($id: ID!) {
      release(id: $id) {
        ...ReleaseSummary
        plan
        entries {
          model
          subject
          variant
          reason
          run {
            id
          }
          checks {
            name
            passed
            detail
          }
        }
      }
    }
  `,
  [RELEASE_SUMMARY],
);

const CREATE = graphql(`
  mutation CreateRelease($datasetId: ID!, $name: String!, $plan: JSONObject) {
    createRelease(datasetId: $datasetId, name: $name, plan: $plan) {
      id
      job {
        id
      }
    }
  }
`);

const RELEASE_JOB = graphql(
  `
    query ReleaseJob($id: ID!, $waitSeconds: Float!) {
      job(id: $id, waitSeconds: $waitSeconds) {
        ...JobProgress
      }
    }
  `,
  [JOB_PROGRESS],
);

const PUBLISH = graphql(
  `
    mutation PublishRelease($id: ID!, $appealDays: Int) {
      release: publishRelease(id: $id, appealDays: $appealDays) {
        ...ReleaseSummary
      }
    }
  `,
  [RELEASE_SUMMARY],
);

const SCHEDULE_APPEALS = graphql(
  `
    mutation ScheduleAppeals($id: ID!, $days: Int!) {
      release: scheduleAppeals(id: $id, appealDays: $days) {
        ...ReleaseSummary
      }
    }
  `,
  [RELEASE_SUMMARY],
);

const WITHDRAW = graphql(
  `
    mutation WithdrawRelease($id: ID!, $reason: String!) {
      release: withdrawRelease(id: $id, reason: $reason) {
        ...ReleaseSummary
      }
    }
  `,
  [RELEASE_SUMMARY],
);

type Summary = ResultOf<typeof RELEASE_SUMMARY>;

function printSummary(release: Summary, { json }: ReportFlags): void {
  const { id, appealsCloseAt } = release;
  const state = formatEnumValue(release.state);
  if (json) return printJson({ ...release, state });
  const hasWindow = appealsCloseAt !== null && state !== "withdrawn";
  console.log(`Release ${id}: ${state}.${hasWindow ? ` Its appeals window ends at ${appealsCloseAt}.` : ""}`);
}

async function printRelease(client: StoreClient, id: string, flags: ReportFlags): Promise<void> {
  const { release } = await executeOperation(client, RELEASE, { id });
  assert(release?.entries, `Release ${id} has no entries`);
  const { entries, ...summary } = release;
  const runs = entries.flatMap(({ run, model, subject, variant, checks }) =>
    run ? { id: run.id, model, subject, variant, checks } : [],
  );
  const unrated = entries.flatMap(({ model, subject, variant, reason }) =>
    reason === null ? [] : { model, subject, variant, reason },
  );
  for (const { reason, ...entry } of unrated)
    console.error(`warning: Not rated: ${Object.values(entry).filter(Boolean).join(", ")}. ${reason}`);
  if (flags.json) return printJson({ ...summary, state: formatEnumValue(summary.state), runs, unrated });
  const rows = runs.map(({ checks, ...run }) => [
    ...Object.values(run),
    checks.flatMap(({ passed, name }) => (passed ? [] : `${name} FAILED`)).join(", ") || "passed",
  ]);
  console.log(
    formatTables([{ title: release.name, columns: ["run", "model", "subject", "band", "checks"], rows }]),
  );
  console.log(`Plan: ${JSON.stringify(release.plan)}`);
  printSummary(summary, flags);
}

export async function createRelease(datasetId: string, flags: CreateFlags): Promise<void> {
  const plan = flags.plan !== undefined ? await readSettingsFile(flags.plan) : flags.defaultPlan ? {} : null;
  await withStoreClient(flags, async (client) => {
    const { createRelease: release } = await executeOperation(client, CREATE, {
      datasetId,
      name: flags.name,
      plan,
    });
    assert(release.job, "The new release has no job");
    await waitForJob(client, RELEASE_JOB, release.job.id);
    await printRelease(client, release.id, flags);
  });
}

export function showRelease(id: string, flags: ReportFlags): Promise<void> {
  return withStoreClient(flags, (client) => printRelease(client, id, flags));
}

export async function listReleases(flags: ReportFlags): Promise<void> {
  const { nodes } = (await withStoreClient(flags, (client) => executeOperation(client, RELEASES, {})))
    .releases;
  const releases = nodes.map((release) => ({ ...release, state: formatEnumValue(release.state) }));
  if (flags.json) return printJson({ releases });
  const columns = ["id", "name", "state", "published", "appeals end"];
  console.log(formatTables([{ title: "Releases", columns, rows: releases.map(Object.values) }]));
}

export async function publishRelease(id: string, flags: PublishFlags): Promise<void> {
  const variables = { id, appealDays: flags.appealDays };
  printSummary(
    (await withStoreClient(flags, (client) => executeOperation(client, PUBLISH, variables))).release,
    flags,
  );
}

export async function scheduleAppeals(id: string, flags: ReportFlags & { days: number }): Promise<void> {
  const variables = { id, days: flags.days };
  const { release } = await withStoreClient(flags, (client) =>
    executeOperation(client, SCHEDULE_APPEALS, variables),
  );
  printSummary(release, flags);
}

export async function withdrawRelease(id: string, flags: ReportFlags & { reason: string }): Promise<void> {
  const variables = { id, reason: flags.reason };
  printSummary(
    (await withStoreClient(flags, (client) => executeOperation(client, WITHDRAW, variables))).release,
    flags,
  );
}
