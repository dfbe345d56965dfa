import assert from "node:assert";
import { graphql, loadAllNodes, type Connection, type ResultOf } from "@chalkline/api-client";
import type { ResultTable } from "@chalkline/estimation/internal";
import { formatEnumValue } from "../store/enum-values.ts";

export const DIFFERENCE_TOTALS = graphql(`
  fragment DifferenceTotals on EstimateDifferences {
    matched
    added
    removed
    moved
    levelChanges
    largestChange
    correlation
  }
`);

/** One page of either list. The operation must declare `PageVariables`. */
export const DIFFERENCE_PAGE = graphql(`
  fragment DifferencePage on EstimateDifferences {
    changes(first: $first, after: $after, levelChanged: $levelChanged) @skip(if: $ratings) {
      nodes {
        unitId
        span
        year
        grade
        before {
          id
          students
          estimate
          se
          percentile
          level
        }
        after {
          id
          students
          estimate
          se
          percentile
          level
        }
        change
        levelChanged
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
    ratings(first: $first, after: $after) @include(if: $ratings) {
      nodes {
        change
        unitId
        fromYear
        toYear
        before
        after
        restatedInputs
        reestimatedVariances
        newYears
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

interface PageVariables {
  readonly first: number;
  readonly after: string | null;
  /** Selects the changes of multi-year ratings in place of those of estimates. */
  readonly ratings: boolean;
  readonly levelChanged?: boolean;
}

type DifferencePage = ResultOf<typeof DIFFERENCE_PAGE>;
type Change = NonNullable<DifferencePage["changes"]>["nodes"][number];

interface DifferenceLists {
  readonly changes: readonly Change[];
  readonly newLevels: readonly Change[];
  readonly ratings: readonly NonNullable<DifferencePage["ratings"]>["nodes"][number][];
}

const PAGE_SIZE = 1000;
const MAX_PRINTED_ROWS = 20;
const TOTALS = [
  "matched",
  "added",
  "removed",
  "moved",
  "levelChanges",
  "largestChange",
  "correlation",
] as const;
const RATING = [
  "unitId",
  "fromYear",
  "toYear",
  "before",
  "after",
  "restatedInputs",
  "reestimatedVariances",
  "newYears",
] as const;

/** Unless `loadAll`, each list has only its `MAX_PRINTED_ROWS` largest changes. */
export async function loadDifferenceLists(
  loadPage: (variables: PageVariables) => Promise<DifferencePage>,
  loadAll = false,
): Promise<DifferenceLists> {
  const first = loadAll ? PAGE_SIZE : MAX_PRINTED_ROWS;
  async function loadList<Node>(
    filter: Pick<PageVariables, "ratings" | "levelChanged">,
    getList: (page: DifferencePage) => Connection<Node> | undefined,
  ): Promise<readonly Node[]> {
    const loadListPage = async (after: string | null): Promise<Connection<Node>> => {
      const list = getList(await loadPage({ ...filter, first, after }));
      assert(list, `The response lacks the list selected by ratings=${filter.ratings}`);
      return list;
    };
    return loadAll ? loadAllNodes(loadListPage) : (await loadListPage(null)).nodes;
  }
  return {
    changes: await loadList({ ratings: false }, (page) => page.changes),
    newLevels: await loadList({ ratings: false, levelChanged: true }, (page) => page.changes),
    ratings: await loadList({ ratings: true }, (page) => page.ratings),
  };
}

const splitCamelCase = (name: string): string => name.replace(/[A-Z]/g, " $&").toLowerCase();

function buildChangeTable(title: string, changes: readonly Change[]): ResultTable {
  return {
    title,
    columns: ["unit id", "span", "year", "grade", "before", "after", "change", "level before", "level after"],
    rows: changes.map(({ unitId, span, year, grade, before, after, change }) => [
      ...[
        unitId,
        formatEnumValue(span),
        year,
        grade,
        before?.estimate ?? null,
        after?.estimate ?? null,
        change,
      ],
      ...[before, after].map((side) => formatEnumValue(side?.level ?? "")),
    ]),
  };
}

export function buildDifferenceTables(
  differences: ResultOf<typeof DIFFERENCE_TOTALS> & DifferenceLists,
): ResultTable[] {
  return [
    {
      title: "Estimates",
      columns: TOTALS.map(splitCamelCase),
      rows: [TOTALS.map((name) => differences[name])],
    },
    buildChangeTable("The largest moves", differences.changes),
    buildChangeTable("The largest moves to another level", differences.newLevels),
    {
      title: "The largest changes in multi-year ratings, and their causes",
      columns: RATING.map(splitCamelCase),
      rows: differences.ratings.map((rating) => RATING.map((name) => rating[name])),
    },
  ].filter(({ rows }) => rows.length > 0);
}
