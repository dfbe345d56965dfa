"use client";

import type { ReactNode } from "react";
import { ActionForm, type ActionResult } from "../components/action-form.tsx";
import { InputField } from "../components/fields.tsx";
import { uploadFile } from "../importing/upload-form.tsx";
import { importNames } from "./actions.ts";

export function NamesUpload({ windowId }: { windowId: string }): ReactNode {
  async function uploadNames(_: ActionResult | null, form: FormData): Promise<ActionResult> {
    let uploadId: string;
    try {
      uploadId = await uploadFile(form.get("names") as File, () => {});
    } catch (error) {
      return { tone: "problem", message: `The file could not be sent. ${(error as Error).message}` };
    }
    return importNames(windowId, uploadId);
  }

  return (
    <ActionForm action={uploadNames} submit="Store names">
      <InputField
        label="File of names"
        name="names"
        type="file"
        required
        hint="CSV or Excel, with the columns student_id and student_name."
      />
    </ActionForm>
  );
}
