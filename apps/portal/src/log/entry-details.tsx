import { capitalise, formatCount, formatIdentifier } from "@chalkline/reports/format";
import { Fragment, type ReactNode } from "react";
import { Facts, type DefinitionItem } from "../components/content.tsx";
import { describeSettingValue } from "../settings/describe.ts";
import { buildPath } from "../text/url.ts";

const MAX_LISTED_VALUES = 20;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** The event fields that hold ids of records with a page: each one's label, and the page's route. */
const LINKED_FIELDS: Readonly<Partial<Record<string, readonly [label: string, route: string]>>> = {
  runId: ["Run", "/runs"],
  runs: ["Runs", "/runs"],
  wholeRuns: ["Whole runs", "/runs"],
  studyId: ["Study", "/studies"],
  datasetId: ["Dataset", "/datasets"],
  parentId: ["Earlier version", "/datasets"],
  datasets: ["Datasets", "/datasets"],
  wholeDatasets: ["Whole datasets", "/datasets"],
  releaseId: ["Release", "/releases"],
  correctionId: ["Correction", "/corrections"],
  corrections: ["Corrections", "/corrections"],
};

function shortenUuid(text: string): string {
  return UUID.test(text) ? `no. ${text.slice(0, 8)}` : text;
}

function renderValue(name: string, value: unknown): ReactNode {
  if (typeof value !== "string") {
    const json = JSON.stringify(value, (_, part: unknown) =>
      typeof part === "string" ? shortenUuid(part) : (part ?? undefined),
    );
    return describeSettingValue(json);
  }
  const route = LINKED_FIELDS[name]?.[1];
  if (route) {
    return (
      <a href={route + buildPath`/${value}`} rel="nofollow">
        {shortenUuid(value)}
      </a>
    );
  }
  return name.endsWith("Digest") ? <code>{value}</code> : shortenUuid(value);
}

function buildItem(name: string, value: unknown): DefinitionItem {
  const values = [value ?? []].flat();
  const omittedCount = values.length - MAX_LISTED_VALUES;
  return {
    label: LINKED_FIELDS[name]?.[0] ?? formatIdentifier(name),
    value: values.length > 0 && (
      <>
        {values.slice(0, MAX_LISTED_VALUES).map((each, index) => (
          <Fragment key={index}>
            {index > 0 && (typeof each === "object" ? "; " : ", ")}
            {renderValue(name, each)}
          </Fragment>
        ))}
        {omittedCount > 0 && `, and ${formatCount(omittedCount)} more`}
      </>
    ),
  };
}

interface EntryDetailsProps {
  readonly role: string | null;
  readonly purpose: string;
  /** The entry as canonical JSON. */
  readonly body: string;
}

/** The fields of one log entry, in words. */
export function EntryDetails({ role, purpose, body }: EntryDetailsProps): ReactNode {
  const { event } = JSON.parse(body) as { event: Record<string, unknown> };
  return (
    <Facts
      items={[
        { label: "Their role", value: role && capitalise(role) },
        { label: "Purpose", value: capitalise(purpose) },
        ...Object.entries(event).flatMap(([name, value]) =>
          name === "action" ? [] : buildItem(name, value),
        ),
      ]}
    />
  );
}
