import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Card, DownloadLink } from "../components/layout.tsx";
import { buildPath } from "../text/url.ts";
import { replayRun, verifyAudit } from "./actions.ts";

const EVIDENCE_FILES = graphql(`
  query EvidenceFiles($runId: ID!) {
    run(id: $runId) {
      bundlePath
      dataset {
        retention {
          destroyed
        }
      }
      kind
      openLineagePath
    }
  }
`);

function Proof({ title, about, children }: { title: string; about: string; children: ReactNode }): ReactNode {
  return (
    <div className="stack tight">
      <h3>{title}</h3>
      <p className="muted small">{about}</p>
      {children}
    </div>
  );
}

/** The checks on a run or study that the viewer's role allows, each one click. */
export async function Evidence({ runId }: { runId: string }): Promise<ReactNode> {
  if (!(await hasPermission("run:replay"))) return null;
  const { bundlePath, openLineagePath, dataset, kind } =
    (await executeQuery(EVIDENCE_FILES, { runId })).run ?? notFound();
  return (
    <Card id="evidence" title="Check it yourself">
      <div className="proofs">
        {(await hasPermission("log:verify")) && (
          <Proof
            title="Nothing was altered"
            about="Checks the log, and every stored dataset, setting and estimate against it."
          >
            <ActionForm action={verifyAudit} submit="Verify" />
          </Proof>
        )}
        <Proof
          title="It comes out the same"
          about="Computes the whole run again from its stored inputs, and compares digests."
        >
          {dataset?.retention.destroyed ? (
            <p>Its student rows were destroyed, so it cannot be computed again.</p>
          ) : (
            <ActionForm action={replayRun} submit="Replay" values={{ id: runId }} />
          )}
        </Proof>
        <Proof
          title="Take it with you"
          about="Files that other programs can check or read, with no need of this server."
        >
          <div className="row">
            {bundlePath && <DownloadLink href={bundlePath}>Evidence bundle</DownloadLink>}
            <DownloadLink href={openLineagePath}>OpenLineage</DownloadLink>
            {kind === "MODEL" && !dataset?.retention.destroyed && (
              <>
                <DownloadLink href={buildPath`/downloads/runs/${runId}/sample.csv`}>Sample, CSV</DownloadLink>
                <DownloadLink href={buildPath`/downloads/runs/${runId}/sample.parquet`}>
                  Sample, Parquet
                </DownloadLink>
              </>
            )}
          </div>
        </Proof>
      </div>
    </Card>
  );
}
