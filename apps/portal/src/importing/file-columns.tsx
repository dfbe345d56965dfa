"use client";

import { formatIdentifier, formatList } from "@chalkline/reports/format";
import { type ReactNode, useRef, useState } from "react";
import { Badge, Facts, Notice } from "../components/content.tsx";
import { InputField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { previewAgain } from "./actions.ts";
import { FieldMapping } from "./field-mapping.tsx";
import { EditButton, RecodeList, RepeatList } from "./mapping-lists.tsx";
import { type FieldSource, type Mapping, replaceSource } from "./mapping.ts";
import type { Preview, PreviewResult } from "./preview.ts";
import type { MappedUpload } from "./uploads.ts";

interface FieldsProps {
  readonly preview: Preview;
  readonly mapping: Mapping;
  readonly onChange: (source: FieldSource) => void;
}

function Fields({ preview: { fields, columns, headers }, mapping, onChange }: FieldsProps): ReactNode {
  const [initialSources] = useState(mapping.columns);
  const filterByField = (sources: readonly FieldSource[], name: string): FieldSource[] =>
    sources.filter(({ field }) => field === name);
  const groupSources = mapping.repeats.flatMap((repeat) => repeat.columns);
  const extraFields = initialSources.flatMap(({ field }) =>
    fields.some((known) => known.field === field) ? [] : { field, required: false, suggestion: null },
  );
  const ungrouped = [...fields, ...extraFields].filter(
    ({ field }) => filterByField(groupSources, field).length === 0,
  );
  const single = ungrouped.filter(({ field }) => filterByField(columns, field).length <= 1);
  const inUse = single.filter(
    ({ field, required }) => required || filterByField([...columns, ...initialSources], field).length > 0,
  );
  const getSource = (field: string): FieldSource | undefined =>
    filterByField([...mapping.columns, ...columns], field).at(0);
  const repeated = ungrouped.filter((field) => !single.includes(field));
  const usedSources = [
    ...single.map(({ field }) => getSource(field)),
    ...groupSources,
    ...repeated.flatMap(({ field }) => filterByField(columns, field)),
  ];
  const unused = headers.filter(({ header }) => !usedSources.some((source) => source?.column === header));
  const renderControls = (group: Preview["fields"]): ReactNode => (
    <div className="fields">
      {group.map((field) => (
        <FieldMapping
          key={field.field}
          field={field}
          source={getSource(field.field)}
          headers={headers}
          onChange={onChange}
        />
      ))}
    </div>
  );
  return (
    <>
      {renderControls(inUse)}
      <Facts
        items={repeated.map(({ field }) => ({
          label: field,
          value: filterByField(columns, field)
            .map(({ column, value }) => column ?? value)
            .join(", "),
        }))}
      />
      {unused.length > 0 && (
        <p className="muted small">
          Not read unless you choose them: {formatList(unused.map(({ header }) => header))}.
        </p>
      )}
      {inUse.length < single.length && (
        <details>
          <summary>Optional fields that were not found</summary>
          {renderControls(single.filter((field) => !inUse.includes(field)))}
        </details>
      )}
    </>
  );
}

/** One file's controls. The form sends the mapping that they show, and no other. */
export function FileColumns({ file, initial }: { file: MappedUpload; initial: PreviewResult }): ReactNode {
  const [mapping, setMapping] = useState(file.mapping);
  const [{ preview, problems }, setResult] = useState(initial);
  const input = useRef<HTMLInputElement>(null);
  const update = (changes: Partial<Mapping>): void => setMapping({ ...mapping, ...changes });
  const refreshPreview = (): void =>
    void previewAgain({ ...file, mapping }, new FormData(input.current?.form ?? undefined)).then(setResult);
  const hasAdvancedSettings =
    file.mapping.sheet !== null || file.mapping.recodes.length + file.mapping.repeats.length > 0;
  return (
    <Card
      title={`${formatIdentifier(file.role)}${preview ? `: ${preview.name}` : ""}`}
      actions={
        problems.length === 0 ? (
          <Badge tone="good">Recognised</Badge>
        ) : (
          <Badge tone="caution">Needs your help</Badge>
        )
      }
    >
      <input ref={input} type="hidden" name="file" value={JSON.stringify({ ...file, mapping })} />
      {problems.length > 0 && (
        <Notice tone="caution">
          {problems.map((text) => (
            <p key={text}>{text}</p>
          ))}
        </Notice>
      )}
      {preview && (
        <Fields
          preview={preview}
          mapping={mapping}
          onChange={(source) => update({ columns: replaceSource(mapping.columns, source) })}
        />
      )}
      <details open={hasAdvancedSettings || initial.preview === null}>
        <summary>Local codes, wide files and sheets</summary>
        <div className="stack">
          {preview && (
            <RecodeList
              items={mapping.recodes}
              preview={preview}
              onChange={(recodes) => update({ recodes })}
            />
          )}
          {preview && (
            <RepeatList
              items={mapping.repeats}
              preview={preview}
              onChange={(repeats) => update({ repeats })}
            />
          )}
          {(preview === null || preview.format === "XLSX") && (
            <InputField
              label="Sheet"
              value={mapping.sheet ?? ""}
              onChange={({ target }) => update({ sheet: target.value || null })}
              hint="Needed where several sheets of a workbook hold a table."
            />
          )}
          <EditButton onClick={refreshPreview}>Preview this file again</EditButton>
        </div>
      </details>
    </Card>
  );
}
