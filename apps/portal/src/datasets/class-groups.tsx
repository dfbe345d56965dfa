import { capitalise, formatCount, formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";

interface ClassSource {
  readonly name: string;
  readonly classGroups:
    readonly { basis: string; evidence: string; subjects: string[]; classes: number }[] | null;
}

/** How the classes of the latest OneRoster export were classified. */
export function ClassGroups({ sources }: { sources: readonly ClassSource[] }): ReactNode {
  const source = sources.findLast(({ classGroups }) => classGroups !== null);
  if (!source?.classGroups) return null;
  return (
    <Card
      title="Classes"
      description={`The subject that each class in ${source.name} counts for, and what decided it.`}
    >
      <details>
        <summary>Classes by code or title</summary>
        <Table
          title="Classes by code or title"
          rows={source.classGroups}
          columns={[
            { header: "Code, subject or title", value: ({ evidence }) => evidence },
            {
              header: "Counts for",
              value: ({ subjects }) => capitalise(formatList(subjects) || "no tested subject"),
            },
            { header: "Read from", value: ({ basis }) => capitalise(basis), priority: "secondary" },
            { header: "Classes", value: ({ classes }) => classes, format: formatCount },
          ]}
        />
      </details>
    </Card>
  );
}
