import { formatIdentifier } from "@chalkline/reports/format";
import { useId, type ComponentProps, type ReactNode } from "react";

interface FieldProps {
  readonly label: string;
  readonly hint?: string;
}

interface ControlIds {
  readonly id: string;
  readonly "aria-describedby": string | undefined;
}

function Field({
  label,
  hint,
  control,
}: FieldProps & { control: (ids: ControlIds) => ReactNode }): ReactNode {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": hintId })}
      {hint && <small id={hintId}>{hint}</small>}
    </div>
  );
}

export function InputField({ label, hint, ...input }: FieldProps & ComponentProps<"input">): ReactNode {
  return <Field label={label} hint={hint} control={(ids) => <input {...ids} {...input} />} />;
}

export function TextAreaField({ label, hint, ...area }: FieldProps & ComponentProps<"textarea">): ReactNode {
  return <Field label={label} hint={hint} control={(ids) => <textarea rows={3} {...ids} {...area} />} />;
}

export function CheckField({ label, ...input }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

export interface Option {
  readonly value: string;
  readonly label: string;
}

interface SelectFieldProps extends FieldProps, ComponentProps<"select"> {
  readonly options: readonly Option[];
  /** The label of a first option with no value, such as "Any". */
  readonly blank?: string;
}

export function SelectField({ label, hint, options, blank, ...select }: SelectFieldProps): ReactNode {
  const all = blank ? [{ value: "", label: blank }, ...options] : options;
  return (
    <Field
      label={label}
      hint={hint}
      control={(ids) => (
        <select {...ids} {...select}>
          {all.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      )}
    />
  );
}

/** Options that are named after their values. */
export function buildOptions(values: readonly string[]): Option[] {
  return values.map((value) => ({ value, label: formatIdentifier(value) }));
}

interface FiltersProps {
  readonly submit?: string;
  /** Another page to go to. */
  readonly action?: string;
  readonly children: ReactNode;
}

/** A form whose fields become the page's query string. */
export function Filters({ submit = "Apply", action, children }: FiltersProps): ReactNode {
  return (
    <form className="filters" action={action}>
      {children}
      <button className="button">{submit}</button>
    </form>
  );
}
