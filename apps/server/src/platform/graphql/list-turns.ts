import { type GraphQLResolveInfo, Kind, type SelectionSetNode } from "graphql";
import { getRequestScope } from "../scheduling/request-scope.ts";
import { VALUES_PER_TURN } from "../scheduling/user-scheduler.ts";

const fieldCounts = new WeakMap<SelectionSetNode, number>();

/** The number of fields in `selectionSet`, at every depth and through fragments. */
function countFields(selectionSet: SelectionSetNode | undefined, info: GraphQLResolveInfo): number {
  if (!selectionSet) return 0;
  const count =
    fieldCounts.get(selectionSet) ??
    selectionSet.selections.reduce((total, selection) => {
      const node = selection.kind === Kind.FRAGMENT_SPREAD ? info.fragments[selection.name.value] : selection;
      return total + 1 + countFields(node.selectionSet, info);
    }, 0);
  fieldCounts.set(selectionSet, count);
  return count;
}

/**
 * Replaces items with promises that resolve in later turns of the event loop, once this turn is full.
 * Cached rows resolve with no I/O, so a long response would otherwise block every other request.
 */
export function splitListIntoTurns(list: readonly unknown[], info: GraphQLResolveInfo): readonly unknown[] {
  const scheduler = getRequestScope()?.scheduler;
  const fieldCount = info.fieldNodes.reduce((total, node) => total + countFields(node.selectionSet, info), 0);
  if (!scheduler || fieldCount === 0) return list;
  const chunkSize = Math.max(1, Math.floor(VALUES_PER_TURN / fieldCount));
  let turn: Promise<void> | null = null;
  return list.map((item, index) => {
    if (index % chunkSize === 0)
      turn = scheduler.requestTurn(fieldCount * Math.min(chunkSize, list.length - index));
    return turn ? turn.then(() => item) : item;
  });
}
