import type { ReactNode } from "react";
import { InputField, SelectField } from "../components/fields.tsx";
import {
  CONSTANT,
  decodeChoice,
  encodeChoice,
  encodeColumnChoice,
  type FieldSource,
  findHeader,
  NOT_USED,
} from "./mapping.ts";
import type { Preview } from "./preview.ts";

interface FieldMappingProps {
  readonly field: Pick<Preview["fields"][number], "field"> & Partial<Preview["fields"][number]>;
  readonly source: FieldSource | undefined;
  readonly headers: Preview["headers"];
  readonly onChange: (source: FieldSource) => void;
}

/** Where one field comes from, with the first values of the chosen column. */
export function FieldMapping({
  field: { field, required, suggestion },
  source,
  headers,
  onChange,
}: FieldMappingProps): ReactNode {
  const names = headers.map(({ header }) => header);
  const column = source?.column == null ? null : (findHeader(names, source.column) ?? source.column);
  const choice = encodeChoice(source && { ...source, column });
  const samples = headers.find(({ header }) => header === column)?.samples;
  const missing = required === true && choice === NOT_USED;
  const advice = missing ? `Needed.${suggestion ? ` Perhaps it is "${suggestion}".` : ""}` : undefined;
  return (
    <div className="stack tight" data-missing={missing || undefined}>
      <SelectField
        label={field}
        value={choice}
        onChange={({ target }) => onChange(decodeChoice(field, target.value))}
        blank="Not in this file"
        options={[
          ...[...new Set([...names, column ?? []].flat())].map((header) => ({
            value: encodeColumnChoice(header),
            label: header,
          })),
          { value: CONSTANT, label: "The same on every row…" },
        ]}
        hint={samples?.join(" · ") ?? advice}
      />
      {choice === CONSTANT && (
        <InputField
          label={`Every row's ${field}`}
          value={source?.value ?? ""}
          onChange={({ target }) => onChange({ field, column: null, value: target.value })}
          required
        />
      )}
    </div>
  );
}
