"use client";

import { useState, type ReactNode } from "react";
import type { Role } from "../api/viewer.ts";
import { CheckField, InputField, SelectField, buildOptions, type Option } from "../components/fields.tsx";
import type { AssignmentOptions, User } from "./directory.ts";
import { ROLE_VIEWS } from "./roles.ts";

const MAX_LISTED_SCHOOLS = 12;

/** A state has thousands of schools, so only the chosen ones and the first matches are drawn. */
function SchoolPicker({
  schools,
  initial,
}: {
  schools: readonly Option[];
  initial: readonly string[];
}): ReactNode {
  const [chosen, setChosen] = useState(initial);
  const [search, setSearch] = useState("");
  const matches = schools.filter(({ label }) => label.toLowerCase().includes(search.trim().toLowerCase()));
  const shown = new Set([
    ...matches.slice(0, MAX_LISTED_SCHOOLS).map(({ value }) => value),
    ...initial,
    ...chosen,
  ]);
  return (
    <fieldset className="stack tight">
      <legend>Their schools</legend>
      <div className="fields">
        <InputField
          label="Find a school"
          type="search"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          hint={
            schools.length === 0
              ? "Schools are listed once a dataset has been imported."
              : `${matches.length} found.${matches.length > MAX_LISTED_SCHOOLS ? " Type to narrow the list." : ""}`
          }
        />
      </div>
      <div className="fields checks">
        {[...shown].map((id) => (
          <CheckField
            key={id}
            label={schools.find(({ value }) => value === id)?.label ?? id}
            name="schoolIds"
            value={id}
            checked={chosen.includes(id)}
            onChange={({ target }) =>
              setChosen(target.checked ? [...chosen, id] : chosen.filter((other) => other !== id))
            }
          />
        ))}
      </div>
    </fieldset>
  );
}

export function UserFields({
  user,
  roles,
  districts,
  schools,
}: AssignmentOptions & { user?: User }): ReactNode {
  const [role, setRole] = useState<Role>(user?.role ?? "PRINCIPAL");
  return (
    <>
      <div className="fields">
        <InputField
          label="Email address"
          name="email"
          type="email"
          required
          autoComplete="off"
          defaultValue={user?.email}
          readOnly={user !== undefined}
        />
        <InputField label="Name" name="name" autoComplete="off" defaultValue={user?.name ?? ""} />
        <SelectField
          label="Role"
          name="role"
          value={role}
          onChange={({ target }) => setRole(target.value as Role)}
          options={buildOptions(roles)}
          hint={ROLE_VIEWS[role].description}
        />
        {ROLE_VIEWS[role].scope === "district" && (
          <SelectField
            label="Their district"
            name="districtId"
            required
            blank="Choose one"
            options={districts}
            defaultValue={user?.districtId ?? undefined}
          />
        )}
        {ROLE_VIEWS[role].scope === "teacher" && (
          <InputField
            label="Teacher id"
            name="teacherId"
            required
            defaultValue={user?.teacherId ?? ""}
            hint="As it stands in the roster."
          />
        )}
      </div>
      {ROLE_VIEWS[role].scope === "schools" && (
        <SchoolPicker schools={schools} initial={user?.schoolIds ?? []} />
      )}
    </>
  );
}
