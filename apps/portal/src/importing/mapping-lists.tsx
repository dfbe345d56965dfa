import type { ReactNode } from "react";
import { InputField, SelectField } from "../components/fields.tsx";
import { FieldMapping } from "./field-mapping.tsx";
import { CONSTANT, decodeChoice, type Mapping, NOT_USED, type Recode, replaceSource } from "./mapping.ts";
import type { Preview } from "./preview.ts";

interface ListProps<Item> {
  readonly items: Item[];
  readonly preview: Preview;
  readonly onChange: (items: Item[]) => void;
}

export function EditButton({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <div>
      <button type="button" className="button" onClick={onClick}>
        {children}
      </button>
    </div>
  );
}

function buildFieldOptions(fields: readonly string[]): { value: string; label: string }[] {
  return [...new Set(fields)].map((field) => ({ value: field, label: field }));
}

/** Local codes, each with the text to read in its place. */
export function RecodeList({ items, preview, onChange }: ListProps<Recode>): ReactNode {
  const fields = [...preview.fields, ...items].map(({ field }) => field);
  return (
    <>
      {items.map((recode, index) => {
        const update = (changes: Partial<Recode>): void =>
          onChange(items.with(index, { ...recode, ...changes }));
        return (
          <fieldset key={index} className="stack tight">
            <legend>Local code {index + 1}</legend>
            <div className="fields">
              <SelectField
                label="In the field"
                value={recode.field}
                options={buildFieldOptions(fields)}
                onChange={({ target }) => update({ field: target.value })}
              />
              <InputField
                label="The file says"
                value={recode.from}
                onChange={({ target }) => update({ from: target.value })}
              />
              <InputField
                label="Read it as"
                value={recode.to}
                hint="Blank for no value."
                onChange={({ target }) => update({ to: target.value })}
              />
            </div>
            <EditButton onClick={() => onChange(items.toSpliced(index, 1))}>Remove this code</EditButton>
          </fieldset>
        );
      })}
      <EditButton onClick={() => onChange([...items, { field: fields[0], from: "", to: "" }])}>
        Add a local code
      </EditButton>
    </>
  );
}

/** The column groups of a file with several years or subjects on each row. */
export function RepeatList({ items, preview, onChange }: ListProps<Mapping["repeats"][number]>): ReactNode {
  const fields = preview.fields.map(({ field }) => field);
  const groupFields =
    items.at(-1)?.columns.map(({ field }) => field) ??
    ["subject", "score"].filter((field) => fields.includes(field));
  const newGroup = {
    columns: groupFields.map((field) =>
      decodeChoice(field, ["subject", "year"].includes(field) ? CONSTANT : NOT_USED),
    ),
  };
  return (
    <>
      {items.map(({ columns }, index) => {
        const update = (source: (typeof columns)[number]): void =>
          onChange(items.with(index, { columns: replaceSource(columns, source) }));
        return (
          <fieldset key={index} className="stack tight">
            <legend>Column group {index + 1}</legend>
            <div className="fields">
              {columns.map((source) => (
                <FieldMapping
                  key={source.field}
                  field={{ field: source.field }}
                  source={source}
                  headers={preview.headers}
                  onChange={update}
                />
              ))}
              <SelectField
                label="Add a field"
                value=""
                blank="Choose…"
                options={buildFieldOptions(
                  fields.filter((field) => columns.every((source) => source.field !== field)),
                )}
                onChange={({ target }) => update(decodeChoice(target.value, NOT_USED))}
              />
            </div>
            <EditButton onClick={() => onChange(items.toSpliced(index, 1))}>Remove this group</EditButton>
          </fieldset>
        );
      })}
      <EditButton onClick={() => onChange([...items, newGroup])}>Add a column group</EditButton>
      <p className="muted small">
        For a row that holds several subjects or years, add a group of columns for each.
      </p>
    </>
  );
}
