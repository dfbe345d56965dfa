import type { ReactNode } from "react";
import { Filters, InputField } from "../components/fields.tsx";

export function SearchForm({ text }: { text?: string }): ReactNode {
  return (
    <search>
      <Filters action="/search" submit="Search">
        <InputField label="A teacher's or school's name or id" name="q" type="search" defaultValue={text} />
      </Filters>
    </search>
  );
}
