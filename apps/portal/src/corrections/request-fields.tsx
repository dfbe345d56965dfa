"use client";

import { useState, type ReactNode } from "react";
import { InputField, SelectField, TextAreaField, type Option } from "../components/fields.tsx";

interface RequestFieldsProps {
  /** What can be wrong, by `RowCorrectionKind`. */
  readonly kinds: readonly Option[];
  /** The tests whose score can be corrected. Each value is `YEAR SUBJECT`. */
  readonly tests: readonly Option[];
  /** The classes whose roster can be corrected, with values of the same form. */
  readonly classes: readonly Option[];
  readonly otherTeachers: readonly Option[];
  /** False if the form already names the student. */
  readonly asksForStudent: boolean;
}

export function RequestFields({
  kinds,
  tests,
  classes,
  otherTeachers,
  asksForStudent,
}: RequestFieldsProps): ReactNode {
  const [kind, setKind] = useState(kinds[0].value);
  return (
    <>
      <div className="columns">
        <SelectField
          label="What is wrong"
          name="kind"
          options={kinds}
          value={kind}
          onChange={({ target }) => setKind(target.value)}
        />
        {kind === "SCORE" ? (
          <SelectField key="test" label="Test" name="test" options={tests} />
        ) : (
          <SelectField key="class" label="Subject and year" name="test" options={classes} />
        )}
      </div>
      <div className="columns">
        {asksForStudent && (
          <InputField
            label="Student id"
            name="studentId"
            required
            autoComplete="off"
            hint="As in your own records."
          />
        )}
        {kind === "SCORE" && (
          <InputField
            label="The right score"
            name="score"
            type="number"
            step="any"
            hint="Leave it blank if the student has no score."
          />
        )}
        {kind === "ADD_LINK" && (
          <InputField
            label="Share of their teaching, in percent"
            name="share"
            type="number"
            required
            min={1}
            max={100}
            step="any"
            defaultValue={100}
          />
        )}
        {kind === "MOVE_LINK" && (
          <SelectField
            label="The right teacher"
            name="toTeacherId"
            required
            blank="Choose"
            options={otherTeachers}
          />
        )}
      </div>
      <TextAreaField
        label="How you know"
        name="reason"
        required
        hint="An administrator and reviewers read this. Give a student's id, never their name."
      />
    </>
  );
}
