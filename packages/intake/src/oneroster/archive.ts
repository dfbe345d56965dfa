import { readFile } from "node:fs/promises";
import { basename, posix } from "node:path";
import { createFileError, wrapCorruptFileErrors } from "../diagnostics/file-error.ts";
import { checkSize, checkUnpackedSize, LIMITS } from "../diagnostics/limits.ts";
import { inspectFile, ZIP_SIGNATURE } from "../formats/open-table.ts";
import type { PanelFile } from "../options/read-options.ts";

/** The files of an export that a roster is made from. The first two are required. */
const ONE_ROSTER_FILES = [
  "enrollments.csv",
  "classes.csv",
  "academicSessions.csv",
  "users.csv",
  "courses.csv",
];

const MANIFEST = "manifest.csv";

/** An archive's member stays in memory, since a temporary copy would hold students' names. */
export type InputFile = PanelFile & { readonly content?: Uint8Array };

/** The members of a zipped OneRoster export, enrolments first. Any other file is returned as it is. */
export async function expandArchive(file: PanelFile): Promise<InputFile[]> {
  const { role, path, name = basename(path) } = file;
  if (role !== "roster") return [file];
  const { bytes, signature } = await inspectFile(path, name);
  if (signature !== ZIP_SIGNATURE) return [file];
  checkSize(name, "the archive's size", bytes, LIMITS.workbookUnpackedBytes);
  const members = await wrapCorruptFileErrors(name, "zip archive", async () =>
    readMembers(name, await readFile(path)),
  );
  if (members.size === 0) return [file];
  const missing = ONE_ROSTER_FILES.slice(0, 2).filter((member) => !members.has(member));
  if (missing.length > 0)
    throw createFileError(
      { file: name },
      `the OneRoster export lacks ${missing.join(" and ")}. Export it again in full.`,
    );
  if (/^\W?file\.enrollments\W+delta/im.test(Buffer.from(members.get(MANIFEST) ?? []).toString())) {
    throw createFileError(
      { file: name },
      "it is a delta export, which lists only the enrolments that changed. Give a bulk export.",
    );
  }
  return ONE_ROSTER_FILES.flatMap((member, index) => {
    const content = members.get(member);
    if (content === undefined || (index >= 2 && !hasRows(content))) return [];
    return { role, path, name: `${name}/${member}`, content, mapping: index === 0 ? file.mapping : null };
  });
}

/** Whether any text follows the first line. */
function hasRows(content: Uint8Array): boolean {
  return /[\r\n]\s*[^\s\0]/.test(Buffer.from(content.subarray(0, 2 ** 16)).toString("latin1"));
}

async function readMembers(name: string, archive: Uint8Array): Promise<Map<string, Uint8Array>> {
  const { unzipSync } = await import("fflate");
  const findMember = (path: string): string | undefined =>
    [...ONE_ROSTER_FILES, MANIFEST].find(
      (member) => member.toLowerCase() === posix.basename(path.replaceAll("\\", "/")).toLowerCase(),
    );
  const found = new Set<string>();
  let unpacked = 0;
  const entries = unzipSync(archive, {
    filter: (entry) => {
      const member = findMember(entry.name);
      if (member === undefined) return false;
      if (found.has(member))
        throw createFileError(
          { file: name },
          `it holds more than one ${member}. Give each export as a zip of its own.`,
        );
      found.add(member);
      checkUnpackedSize(name, archive.length, (unpacked += entry.originalSize), LIMITS.workbookUnpackedBytes);
      return true;
    },
  });
  return new Map(Object.entries(entries).map(([path, content]) => [findMember(path) as string, content]));
}
