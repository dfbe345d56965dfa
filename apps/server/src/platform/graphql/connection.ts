import "reflect-metadata";
import { ChalklineError } from "@chalkline/estimation/internal";
import { ArgsType, type ClassType, Field, Int, ObjectType } from "type-graphql";

export const MAX_PAGE_SIZE = 1000;
const DEFAULT_PAGE_SIZE = 100;

@ArgsType()
export class PageArgs {
  @Field(() => Int, {
    nullable: true,
    description: `How many to return: ${DEFAULT_PAGE_SIZE} unless given, and at most ${MAX_PAGE_SIZE}.`,
  })
  first?: number | null;

  @Field(() => String, { nullable: true, description: "The `endCursor` of the page before." })
  after?: string | null;
}

@ObjectType("PageInfo", { description: "Where a page stands in its list." })
class PageInfo {
  @Field(() => Boolean, { description: "Whether more follow." })
  hasNextPage!: boolean;

  @Field(() => String, { nullable: true, description: "Pass this as `after` to get the next page." })
  endCursor!: string | null;
}

/** Each part is fetched only if the query asks for it. */
export interface Page<Node> {
  totalCount(): Promise<number>;
  nodes(): Promise<Node[]>;
  pageInfo(): Promise<PageInfo>;
}

/** A list whose cursor is an offset into the viewer's own rows, and so reveals nothing about any row. */
export interface PageSource<Node> {
  countRows(): Promise<number>;
  loadRows(skip: number, take: number): Promise<Node[]>;
}

/** A list whose cursor is a row's integer key, because concurrent inserts would shift an offset. */
interface KeysetPageSource<Node> {
  countRows(): Promise<number>;
  /** `afterKey` is null for the first page. */
  loadRowsAfter(afterKey: number | null, take: number): Promise<Node[]>;
  getKey(node: Node): number;
}

/** The GraphQL type of a `Page`, named after the node's class unless a name is given. */
export function createConnectionType<Node extends object>(
  node: ClassType<Node>,
  name = node.name,
): ClassType<object> {
  // A simple resolver is graphql's default one, which calls the page's methods.
  @ObjectType(`${name}Connection`, { simpleResolvers: true, description: `One page of ${name} items.` })
  class Connection {
    @Field(() => Int, { description: "How many there are on all pages together." })
    totalCount!: number;

    @Field(() => [node], { description: "The items on this page." })
    nodes!: Node[];

    @Field(() => PageInfo, { description: "How to get the next page." })
    pageInfo!: PageInfo;
  }
  return Connection;
}

export function getPageSize({ first }: PageArgs): number {
  const size = first ?? DEFAULT_PAGE_SIZE;
  if (size < 0) throw new ChalklineError("INVALID_INPUT", "`first` cannot be negative.");
  if (size > MAX_PAGE_SIZE) {
    throw new ChalklineError("LIMIT_EXCEEDED", `\`first\` can be at most ${MAX_PAGE_SIZE}.`);
  }
  return size;
}

export function createPage<Node>(
  args: PageArgs,
  source: PageSource<Node> | KeysetPageSource<Node>,
): Page<Node> {
  const size = getPageSize(args);
  const cursor = args.after == null ? null : decodeCursor(args.after);
  const offset = cursor ?? 0;
  const isKeyset = "getKey" in source;
  let loadedRows: Promise<Node[]> | undefined;
  // The extra row shows whether there is a next page.
  const loadWithLookahead = (): Promise<Node[]> =>
    (loadedRows ??= isKeyset ? source.loadRowsAfter(cursor, size + 1) : source.loadRows(offset, size + 1));
  return {
    totalCount: async () => {
      if (isKeyset) return source.countRows();
      // Lets the page's other fields start first, since the last page gives the count with no query.
      await Promise.resolve();
      const length = (await loadedRows)?.length ?? 0;
      return length > 0 && length <= size ? offset + length : source.countRows();
    },
    nodes: async () => (await loadWithLookahead()).slice(0, size),
    pageInfo: async () => {
      const rows = await loadWithLookahead();
      const hasNextPage = rows.length > size;
      const nodeCount = Math.min(rows.length, size);
      if (nodeCount === 0) return { hasNextPage, endCursor: null };
      const position = isKeyset ? source.getKey(rows[nodeCount - 1]) : offset + nodeCount;
      return { hasNextPage, endCursor: encodeCursor(position) };
    },
  };
}

function encodeCursor(position: number): string {
  return Buffer.from(`after:${position}`).toString("base64url");
}

function decodeCursor(cursor: string): number {
  const match = /^after:(\d{1,9})$/.exec(Buffer.from(cursor, "base64url").toString());
  if (!match) throw new ChalklineError("INVALID_INPUT", "`after` is not a cursor that this API gave out.");
  return Number(match[1]);
}
