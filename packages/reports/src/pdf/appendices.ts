import { formatDecimal } from "../format.ts";
import { filterByRun, selectHeadline } from "../selection/index.ts";
import { MIN_GROUP_SIZE } from "../suppression/index.ts";
import { formatPeriodName, GROWTH_AXIS, LEVEL_ORDER, LEVELS } from "../wording/index.ts";
import { HEADING, MARGIN, type PageWriter, SMALL, STRONG } from "./page-writer.ts";
import { formatRunName } from "./results.ts";
import type { PrintedEstimate, PrintedRelease, PrintedRun } from "./types.ts";

export function writeKey(writer: PageWriter): void {
  writer.writeHeading("Key", HEADING, 140);
  for (const level of LEVEL_ORDER.toReversed()) {
    const { mark, label, colour, meaning } = LEVELS[level];
    writer.drawLine(mark, { ...SMALL, colour }, MARGIN, writer.y);
    writer.drawLine(label, { size: SMALL.size, font: "bold" }, MARGIN + 18, writer.y);
    writer.drawLine(meaning, SMALL, MARGIN + 84, writer.y);
    writer.y += 12;
  }
  writer.y += 3;
  for (const text of [
    `Each chart shows ${GROWTH_AXIS.toLowerCase()}. The dot is the best estimate, the bar is the range in which the true figure very likely lies (95%), and the vertical line is the growth of similar students elsewhere. A year with several grades is their average, by students.`,
    `A figure is not shown if it rests on fewer than ${MIN_GROUP_SIZE} students. Other student groups are left out where subtraction would give such a group away.`,
  ])
    writer.writeParagraph(text, SMALL);
}

/** The values that the signed receipts of the latest and multi-year results must match. */
export function writeReceiptDetails(
  writer: PageWriter,
  { keyFingerprint, digests }: PrintedRelease,
  runs: readonly PrintedRun[],
  estimates: readonly PrintedEstimate[],
): void {
  if (keyFingerprint === null) return;
  const sections = runs.flatMap((run) => {
    const { latestYear, multiYear } = selectHeadline(filterByRun(estimates, run), run.levelRule);
    const rated = [...(latestYear?.parts ?? []), ...(multiYear ? [multiYear] : [])].filter(
      ({ estimate }) => estimate !== null,
    );
    return rated.length === 0 ? [] : { run, rated };
  });
  if (sections.length === 0) return;
  writer.writeHeading("Verifying these results");
  writer.writeParagraph(
    "Each result has a signed receipt. Sign in to Chalkline, and open its address below on the same site. Get the agency's public key, then run: chalkline verify receipt.json --key agency.key",
  );
  writer.writeParagraph(
    "That needs no server. The estimate, run, result digest and signing key that it prints must match these.",
  );
  writer.writeParagraph(`Signing key: ${keyFingerprint}`, SMALL);
  for (const { run, rated } of sections) {
    const [{ sourceRunId }] = rated;
    writer.writeHeading(formatRunName(run), STRONG, 60);
    writer.writeParagraph(`Run: ${sourceRunId}`, SMALL);
    writer.writeParagraph(`Result digest: ${digests[sourceRunId]}`, SMALL);
    for (const row of rated) {
      writer.ensureSpace(26);
      writer.writeParagraph(
        `${formatPeriodName(row)}: estimate ${formatDecimal(row.estimate, 4)}, standard error ${formatDecimal(row.se, 4)}`,
        SMALL,
      );
      writer.writeParagraph(`/downloads/estimates/${row.id}/receipt.json`, { ...SMALL, size: 6.5 });
    }
  }
}
