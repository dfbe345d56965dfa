import { capitalise, formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { Badge, Notice } from "../components/content.tsx";
import type { Report } from "./fragments.ts";

export function SimulatedBadge({ runs }: { runs: readonly { simulated: boolean }[] }): ReactNode {
  return runs.some(({ simulated }) => simulated) && <Badge tone="caution">Simulated data</Badge>;
}

/** What a run requires to be shown with every one of its estimates. */
export function ReportLabels({ report }: { report: Pick<Report, "summary"> }): ReactNode {
  const labels = report.summary?.labels ?? [];
  return (
    labels.length > 0 && (
      <Notice tone="caution" title={capitalise(formatList(labels))}>
        {report.summary?.notes.join(" ")}
      </Notice>
    )
  );
}

const NOT_CURRENT = {
  DRAFT: "These results are a draft. No school can see them.",
  SUPERSEDED: "These results have been replaced by newer ones.",
  WITHDRAWN: "These results have been withdrawn, and must not be used.",
};

export function PublicationNotice({ report, children }: { report: Report; children?: ReactNode }): ReactNode {
  const { state } = report.publication;
  return (
    state !== "PUBLISHED" && (
      <Notice tone="caution">
        {NOT_CURRENT[state]} {children}
      </Notice>
    )
  );
}
