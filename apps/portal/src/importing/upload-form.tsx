"use client";

import { formatFileSize, formatIdentifier } from "@chalkline/reports/format";
import { useState, type ReactNode } from "react";
import { ActionForm, type ActionResult } from "../components/action-form.tsx";
import { InputField, SelectField, type Option } from "../components/fields.tsx";
import { getFieldText } from "../components/form-data.ts";
import { buildQueryString } from "../text/url.ts";
import { FILE_ROLES, serialiseUploads, type Upload } from "./uploads.ts";

const HINTS: Record<Upload["role"], string> = {
  SCORES:
    "A row for each student, year and subject, with the grade, score and school. Growth needs at least two years.",
  ROSTER:
    "Who taught whom. A OneRoster export can stay zipped. Not needed if the scores name each student's teacher.",
  TEACHERS: "Optional: names, experience and credentials by year.",
  SCHOOLS: "Optional: names and principals by year.",
  RATINGS: "Optional: ratings made elsewhere, to study their stability and coherence.",
};

/** Files are too large for a form action, and `fetch` cannot tell how much of one has been sent. */
export function uploadFile(file: File, onProgress: (sent: number) => void): Promise<string> {
  return new Promise((resolve, reject) => {
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    xhr.upload.onprogress = ({ loaded }) => onProgress(loaded);
    xhr.onloadend = () => {
      const response = xhr.response as { id?: string; error?: { message: string } } | null;
      if (response?.id) resolve(response.id);
      else reject(new Error(response?.error?.message ?? "The connection was lost."));
    };
    xhr.open("POST", `/uploads${buildQueryString({ name: file.name })}`);
    xhr.send(file);
  });
}

export function UploadForm({
  datasets,
  dataset,
}: {
  datasets: readonly Option[];
  dataset?: string;
}): ReactNode {
  const [progress, setProgress] = useState<{ file: File; sent: number }>();

  async function uploadAll(_: ActionResult | null, form: FormData): Promise<ActionResult> {
    const selectedFiles = FILE_ROLES.flatMap((role) =>
      form.getAll(role).flatMap((file) => (file instanceof File && file.name ? { role, file } : [])),
    );
    if (selectedFiles.length === 0) return { tone: "problem", message: "Choose at least one file." };
    const uploads: Upload[] = [];
    for (const { role, file } of selectedFiles) {
      try {
        uploads.push({ role, uploadId: await uploadFile(file, (sent) => setProgress({ file, sent })) });
      } catch (error) {
        return { tone: "problem", message: `${file.name} could not be sent. ${(error as Error).message}` };
      } finally {
        setProgress(undefined);
      }
    }
    const next = buildQueryString({
      files: serialiseUploads(uploads),
      dataset: getFieldText(form, "dataset") || undefined,
    });
    return { tone: "good", message: "The files have arrived.", next: `/datasets/new/columns${next}` };
  }

  return (
    <ActionForm action={uploadAll} submit="Upload and preview" variant="primary">
      <div className="columns">
        {FILE_ROLES.map((role) => (
          <InputField
            key={role}
            label={formatIdentifier(role)}
            name={role}
            type="file"
            multiple
            hint={HINTS[role]}
          />
        ))}
        {datasets.length > 0 && (
          <SelectField
            label="Add them to"
            name="dataset"
            blank="A new dataset"
            options={datasets}
            defaultValue={dataset}
            hint="Adding to a dataset makes a new version, and suggests its column mapping."
          />
        )}
      </div>
      {progress && (
        <label className="muted small">
          Sending {progress.file.name} ({formatFileSize(progress.file.size)})
          <progress value={progress.sent} max={progress.file.size} />
        </label>
      )}
    </ActionForm>
  );
}
