import { gatherCodes, type ScatterIndex } from "../arrays/gather.ts";
import { countCodes, computeDenseCodes } from "../arrays/grouping.ts";
import type { Links } from "./links.ts";
import { KEPT } from "./reasons.ts";
import type { ExclusionTracker } from "./exclusion-tracker.ts";

/** Links in the order of their score rows, with the group of each. Groups are numbered in the order of their keys. */
export interface LinkGroups extends Links {
  readonly codes: Int32Array;
  /** By group: its first link, and how many it has. */
  readonly first: Int32Array;
  readonly sizes: Int32Array;
}

/** Links in the order of their groups: group g runs from `starts[g]` to `starts[g + 1]`. */
export interface GroupedLinks extends Links {
  readonly starts: Int32Array;
  /** Gathers a score column in this order, more quickly than `row` does. */
  readonly scatterIndex: ScatterIndex;
}

/** A group must not span units. */
export function groupLinks(links: Links, keys: readonly Int32Array[]): LinkGroups {
  const { codes, first } = computeDenseCodes(keys);
  return { ...links, codes, first, sizes: countCodes(codes, first.length) };
}

/** Orders links by group, without the groups whose status is not KEPT. A score stays in use while any link to it does. */
export function keepGroups(
  groups: LinkGroups,
  statuses: Uint8Array,
  tracker: ExclusionTracker,
): GroupedLinks {
  const { first, sizes, link } = groups;
  const starts = [0];
  const nextTargets = new Int32Array(sizes.length);
  statuses.forEach((status, group) => {
    if (status === KEPT) starts.push((nextTargets[group] = starts[starts.length - 1]) + sizes[group]);
  });
  const count = starts[starts.length - 1];
  const unit = new Int32Array(count);
  statuses.forEach((status, group) => {
    if (status === KEPT)
      unit.fill(groups.unit[first[group]], nextTargets[group], nextTargets[group] + sizes[group]);
  });

  if (count < groups.row.length) excludeLinks(groups, statuses, tracker);
  const kept = buildLinkScatterIndex(groups.codes, statuses, nextTargets, count);
  const scatterIndex = { ...kept, rows: gatherCodes(groups.row, kept.rows) };
  return {
    row: gatherCodes(groups.row, kept),
    unit,
    link: link && gatherCodes(link, kept),
    starts: new Int32Array(starts),
    scatterIndex,
  };
}

function excludeLinks(
  { row, link, codes }: LinkGroups,
  statuses: Uint8Array,
  tracker: ExclusionTracker,
): void {
  for (let i = 0, keptRow = -1; i < row.length; i++) {
    const status = statuses[codes[i]];
    if (link) tracker.linkStatuses[link[i]] = status;
    if (row[i] !== keptRow && tracker.rowStatuses[row[i]] !== status) tracker.set(row[i], status);
    if (status === KEPT) keptRow = row[i];
  }
}

function buildLinkScatterIndex(
  codes: Int32Array,
  statuses: Uint8Array,
  nextTargets: Int32Array,
  count: number,
): ScatterIndex {
  const rows = new Int32Array(count);
  const targets = new Int32Array(count);
  for (let i = 0, kept = 0; i < codes.length; i++) {
    if (statuses[codes[i]] !== KEPT) continue;
    rows[kept] = i;
    targets[kept++] = nextTargets[codes[i]]++;
  }
  return { rows, targets };
}
