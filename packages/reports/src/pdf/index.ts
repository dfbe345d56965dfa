import { ACCENT, LEVEL_COLOURS } from "../colours.ts";
import { formatTimestamp } from "../format.ts";
import { filterByRun, hasSection, selectPreferredBySubject, sortByPreference } from "../selection/index.ts";
import type { UnitKind } from "../types.ts";
import { formatUnitName, UNIT_NOUNS } from "../wording/index.ts";
import { writeKey, writeReceiptDetails } from "./appendices.ts";
import { buildFileName } from "./file-names.ts";
import { writeGroups } from "./groups.ts";
import { writeMemberMedians, writeUnitMedians } from "./medians.ts";
import { PageWriter, SMALL, STRONG } from "./page-writer.ts";
import { suppressSmallEstimate, writeMemberResults, writeRunResults } from "./results.ts";
import type { DocumentKind, PrintedEstimate, PrintedRelease, PrintedRun, UnitDocument } from "./types.ts";

export type * from "./types.ts";

export interface PdfFile {
  readonly name: string;
  readonly bytes: Uint8Array;
}

const DOCUMENT_KINDS: Record<DocumentKind, { title: string; unitKind: UnitKind; isConfidential: boolean }> = {
  district: { title: "District report", unitKind: "DISTRICT", isConfidential: false },
  school: { title: "School summary", unitKind: "SCHOOL", isConfidential: false },
  staff: { title: "Teachers' results", unitKind: "SCHOOL", isConfidential: true },
  teacher: { title: "Teacher report", unitKind: "TEACHER", isConfidential: true },
};

function listWarnings(
  { isSimulated, isSuperseded, publishedAt }: PrintedRelease,
  kind: DocumentKind,
): string[] {
  return [
    isSimulated && "Simulated data",
    publishedAt === null && "Draft: not published",
    isSuperseded && "Replaced by newer results",
    DOCUMENT_KINDS[kind].isConfidential && "Confidential",
  ].filter((warning) => warning !== false);
}

function describeRelease({ name, publishedAt, appealsCloseAt, printedAt }: PrintedRelease): string {
  const dates = Object.entries({
    Published: publishedAt,
    "Appeals deadline": appealsCloseAt,
    Printed: printedAt,
  });
  const sentences = dates.flatMap(([label, time]) =>
    time === null ? [] : `${label}: ${formatTimestamp(time)}.`,
  );
  return [`Release: ${name}.`, ...sentences].join(" ");
}

function selectRuns({ runs }: PrintedRelease, estimates: readonly PrintedEstimate[]): PrintedRun[] {
  return sortByPreference(runs.filter((run) => estimates.some(({ runId }) => runId === run.id)));
}

function hasMedians(run: PrintedRun): boolean {
  return hasSection(run, "percentileTests");
}

export async function renderPdf(release: PrintedRelease, document: UnitDocument): Promise<PdfFile> {
  const { kind, unitId, unitName, groups } = document;
  const { title, unitKind } = DOCUMENT_KINDS[kind];
  const name = formatUnitName({ unitKind, unitId, unitName });
  const warnings = listWarnings(release, kind);
  const estimates = document.estimates.map(suppressSmallEstimate);
  const members = document.memberEstimates.map(suppressSmallEstimate);
  const runs = selectRuns(release, estimates);

  const writer = new PageWriter(`${title}: ${name}`);
  writer.writeParagraph(title, { ...STRONG, colour: ACCENT });
  writer.writeParagraph(name, { size: 20, font: "bold" });
  writer.writeParagraph(
    `How much students grew, compared with similar students elsewhere. ${UNIT_NOUNS[unitKind].singular} id: ${unitId}.`,
  );
  writer.writeParagraph(describeRelease(release), SMALL);
  if (warnings.length > 0)
    writer.writeParagraph(warnings.join(" · "), { ...STRONG, colour: LEVEL_COLOURS.WELL_BELOW });
  if (runs.length === 0 && kind !== "staff")
    writer.writeParagraph(`The ${kind} itself has no rating in this release.`);

  for (const run of runs) {
    writeRunResults(writer, run, filterByRun(estimates, run));
    if (hasMedians(run)) writeUnitMedians(writer, filterByRun(estimates, run));
  }
  for (const run of selectPreferredBySubject(runs)) {
    const ofSubject = groups.filter(({ subject }) => subject === run.subject);
    if (ofSubject.length > 0) writeGroups(writer, ofSubject, filterByRun(estimates, run));
  }
  for (const run of selectPreferredBySubject(selectRuns(release, members)))
    writeMemberResults(writer, run, filterByRun(members, run));
  for (const run of selectRuns(release, members).filter(hasMedians))
    writeMemberMedians(writer, run, filterByRun(members, run));
  writeKey(writer);
  if (kind === "teacher") writeReceiptDetails(writer, release, runs, estimates);

  const bytes = await writer.finish([...warnings, name, release.name].join(" · "));
  return { name: buildFileName(document, release.isSimulated), bytes };
}
