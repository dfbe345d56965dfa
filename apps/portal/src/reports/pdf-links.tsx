import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { DownloadLink } from "../components/layout.tsx";
import { buildPath } from "../text/url.ts";
import type { Report } from "./fragments.ts";

const RUN_RELEASE = graphql(`
  query RunRelease($id: ID!) {
    run(id: $id) {
      release {
        id
      }
    }
  }
`);

const LABELS = {
  district: "Download PDF",
  school: "School PDF",
  staff: "Teachers PDF",
  teacher: "Download PDF",
};

interface PdfLinkProps {
  readonly kind: keyof typeof LABELS;
  readonly unitId: string;
  /** The runs that the report would print. It is that of the newest one's release. */
  readonly runs: readonly Report[];
}

/** A run that was published by itself belongs to no release, and has no PDF. */
export async function PdfLink({ kind, unitId, runs }: PdfLinkProps): Promise<ReactNode> {
  const newest = runs
    .filter(({ publication }) => publication.state !== "WITHDRAWN")
    .toSorted((a, b) => (b.finishedAt ?? "").localeCompare(a.finishedAt ?? ""))
    .at(0);
  const release = newest && (await executeQuery(RUN_RELEASE, { id: newest.id })).run?.release;
  return (
    release && (
      <DownloadLink href={buildPath`/downloads/releases/${release.id}/${kind}.pdf?unit=${unitId}`}>
        {LABELS[kind]}
      </DownloadLink>
    )
  );
}
