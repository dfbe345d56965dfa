"use client";

import type { ReactNode } from "react";
import { ActionForm, type ActionResult } from "../components/action-form.tsx";
import { InputField } from "../components/fields.tsx";
import { uploadFile } from "../importing/upload-form.tsx";
import { buildQueryString } from "../text/url.ts";

async function uploadAccounts(_: ActionResult | null, form: FormData): Promise<ActionResult> {
  try {
    const upload = await uploadFile(form.get("accounts") as File, () => {});
    return {
      tone: "good",
      message: "The file has arrived.",
      next: `/users/import${buildQueryString({ upload })}`,
    };
  } catch (error) {
    return { tone: "problem", message: `The file could not be sent. ${(error as Error).message}` };
  }
}

export function AccountUpload(): ReactNode {
  return (
    <ActionForm action={uploadAccounts} submit="Upload and preview">
      <InputField
        label="File of accounts"
        name="accounts"
        type="file"
        required
        hint="CSV or Excel, with the columns email and role, and as needed name, district_id, school_id and teacher_id. A principal has a row for each school."
      />
    </ActionForm>
  );
}
