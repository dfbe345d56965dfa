import {
  formatCount,
  formatFileSize,
  formatIdentifier,
  formatPlural,
  formatTimestamp,
} from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Facts, type DefinitionItem } from "../components/content.tsx";
import { describeSettingValue } from "../settings/describe.ts";

const STEP = graphql(`
  fragment Step on LineageStep {
    description
    rowsIn
    rowsOut
    excluded {
      reason
      rows
    }
    details {
      name
      value
    }
  }
`);

const SOURCE = graphql(`
  fragment Source on SourceFile {
    name
    role
    layout
    rows
    bytes
    sha256
  }
`);

export const IMPORT_STEPS = graphql(
  `
    fragment ImportSteps on Dataset {
      sources {
        ...Source
      }
      lineage {
        ...Step
      }
    }
  `,
  [STEP, SOURCE],
);

/** The lineage of a run or an estimate, from the source files on. */
export const LINEAGE = graphql(
  `
    fragment LineageSteps on Lineage {
      sources {
        ...Source
      }
      importSteps {
        ...Step
      }
      dataset {
        name
        version
        digest
        importedAt
      }
      runSteps {
        ...Step
      }
    }
  `,
  [STEP, SOURCE],
);

export const RESULT_ORIGIN = graphql(`
  fragment ResultOrigin on Run {
    id
    name
    title
    digest
    engineVersion
    finishedAt
    settingValues {
      name
      value
    }
  }
`);

type Lineage = ResultOf<typeof LINEAGE>;

interface NodeProps {
  readonly title: string;
  readonly figure: string;
  readonly facts: readonly DefinitionItem[];
}

function LineageNode({ title, figure, facts }: NodeProps): ReactNode {
  return (
    <details>
      <summary>
        <span>{title}</span>
        <span>{figure}</span>
      </summary>
      <div>
        <Facts items={facts} />
      </div>
    </details>
  );
}

function HighlightedNode(node: NodeProps): ReactNode {
  return (
    <li className="landmark">
      <LineageNode {...node} />
    </li>
  );
}

function Steps({ steps }: { steps: Lineage["runSteps"] }): ReactNode {
  return steps.map(({ description, rowsIn, rowsOut, excluded, details }, index) => (
    <li key={index}>
      <LineageNode
        title={description}
        figure={
          rowsIn === rowsOut
            ? formatPlural(rowsOut, "row")
            : `${formatCount(rowsIn)} → ${formatPlural(rowsOut, "row")}`
        }
        facts={[
          { label: "Rows in", value: formatCount(rowsIn) },
          ...excluded.map(({ reason, rows }) => ({
            label: `Left out: ${formatIdentifier(reason).toLowerCase()}`,
            value: formatCount(rows),
          })),
          { label: "Rows out", value: formatCount(rowsOut) },
          ...details.map(({ name, value }) => ({ label: formatIdentifier(name), value })),
        ]}
      />
    </li>
  ));
}

function Sources({ sources }: Pick<Lineage, "sources">): ReactNode {
  return (
    <li className="landmark">
      <div className="columns">
        {sources.map(({ name, role, layout, rows, bytes, sha256 }, index) => (
          <LineageNode
            key={index}
            title={`${formatIdentifier(role)} file: ${name}`}
            figure={formatPlural(rows, "row")}
            facts={[
              { label: "Size", value: formatFileSize(bytes) },
              { label: "Layout", value: <code>{layout.toLowerCase()}</code> },
              { label: "SHA-256", value: <code>{sha256}</code> },
            ]}
          />
        ))}
      </div>
    </li>
  );
}

function Result({ run }: { run: ResultOf<typeof RESULT_ORIGIN> }): ReactNode {
  return (
    <HighlightedNode
      title={`Results: ${run.title}`}
      figure={run.finishedAt ? formatTimestamp(run.finishedAt) : "Not finished"}
      facts={[
        { label: "Run", value: <code>{run.id}</code> },
        { label: "Engine version", value: run.engineVersion },
        { label: "Result digest", value: run.digest && <code>{run.digest}</code> },
        ...run.settingValues.map(({ name, value }) => ({
          label: formatIdentifier(name),
          value: describeSettingValue(value),
        })),
      ]}
    />
  );
}

interface LineageGraphProps {
  readonly lineage: Lineage;
  readonly run?: ResultOf<typeof RESULT_ORIGIN>;
  /** A last node, for one estimate. */
  readonly end?: NodeProps;
}

/** From the source files down to a result. Each node opens to show its counts, settings and digests. */
export function LineageGraph({ lineage, run, end }: LineageGraphProps): ReactNode {
  const { sources, importSteps, dataset, runSteps } = lineage;
  return (
    <ol className="lineage">
      {sources.length > 0 && <Sources sources={sources} />}
      {dataset ? (
        <li>
          <details>
            <summary>
              <span>Read and checked the files.</span>
              <span>{formatPlural(importSteps.length, "step")}</span>
            </summary>
            <div>
              <ol className="lineage">
                <Steps steps={importSteps} />
              </ol>
            </div>
          </details>
        </li>
      ) : (
        <Steps steps={importSteps} />
      )}
      {dataset && (
        <HighlightedNode
          title={`Dataset: ${dataset.name}, version ${dataset.version}`}
          figure={formatTimestamp(dataset.importedAt)}
          facts={[{ label: "Digest", value: <code>{dataset.digest}</code> }]}
        />
      )}
      <Steps steps={runSteps} />
      {run && <Result run={run} />}
      {end && <HighlightedNode {...end} />}
    </ol>
  );
}
