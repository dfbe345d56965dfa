import type { Mapping } from "./mapping.ts";

export const FILE_ROLES = ["SCORES", "ROSTER", "TEACHERS", "SCHOOLS", "RATINGS"] as const;

export interface Upload {
  readonly role: (typeof FILE_ROLES)[number];
  readonly uploadId: string;
}

export interface MappedUpload extends Upload {
  readonly mapping: Mapping;
}

/** Encodes the roles and upload ids for the `files` query parameter of the mapping page. */
export function serialiseUploads(uploads: readonly Upload[]): string {
  return uploads.map(({ role, uploadId }) => `${role}.${uploadId}`).join(",");
}

export function parseUploads(text = ""): Upload[] {
  return text.split(",").flatMap((item) => {
    const [name, uploadId] = item.split(".");
    const role = FILE_ROLES.find((candidate) => candidate === name);
    return role && uploadId ? { role, uploadId } : [];
  });
}
