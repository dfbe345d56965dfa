import { formatTimestamp } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { tryOperation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { readView, type View } from "../api/view.ts";
import type { Viewer } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Notice } from "../components/content.tsx";
import { leaveView } from "./actions.ts";

const VIEWED_RELEASE = graphql(`
  query ViewedRelease($id: ID!) {
    release(id: $id) {
      name
    }
  }
`);

const WITHDRAWALS = graphql(`
  query Withdrawals {
    withdrawals {
      time
      reason
      releaseName
      results
      replaced
    }
  }
`);

async function ViewNotice({ view: { releaseId: id, schoolId } }: { view: View }): Promise<ReactNode> {
  const name = (await tryOperation(VIEWED_RELEASE, { id })).data?.release?.name;
  const release = name === undefined ? "a release with no results here" : `“${name}”`;
  return (
    <Notice tone="caution" title={schoolId === null ? `You are reading ${release}` : `Preview of ${release}`}>
      <p>
        {schoolId === null
          ? "Every page shows that release, with any corrections made to it, in place of the current results."
          : "Every page shows what this school's principal sees once it is published. Nothing can be changed."}
      </p>
      <ActionForm
        action={leaveView}
        submit={schoolId === null ? "Back to the current results" : "Leave the preview"}
        values={{ id }}
      />
    </Notice>
  );
}

/** The withdrawals in scope whose results have been replaced since, or else those whose results have not. */
export async function loadWithdrawalNotices(isReplaced: boolean): Promise<ReactNode[]> {
  const withdrawals = (await tryOperation(WITHDRAWALS, {})).data?.withdrawals ?? [];
  return withdrawals
    .filter(({ replaced }) => replaced === isReplaced)
    .map(({ time, reason, releaseName, results }) => (
      <Notice key={time} tone="problem" title={`Results were withdrawn on ${formatTimestamp(time)}`}>
        <p>
          {releaseName === null ? "They" : `They were part of “${releaseName}”, and`} must not be used.{" "}
          {reason === null ? "Ask an administrator why." : `The reason given: ${reason}`}
        </p>
        <details>
          <summary>What was withdrawn</summary>
          {results.join("; ")}
        </details>
      </Notice>
    ));
}

/** Shown above every page: the release being read or previewed, and withdrawals that affect a school's user. */
export async function ReleaseNotices({ viewer }: { viewer: Viewer }): Promise<ReactNode> {
  const view = await readView();
  const withdrawals = viewer.actions.includes("run:inspect") ? [] : await loadWithdrawalNotices(false);
  return (
    (view !== null || withdrawals.length > 0) && (
      <div className="stack" style={{ marginBlockEnd: "1.5rem" }}>
        {view && <ViewNotice view={view} />}
        {withdrawals}
      </div>
    )
  );
}
