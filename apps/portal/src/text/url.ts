/** The query string of the page: where filters, sort orders and cursors live. */
export type Query = Readonly<Partial<Record<string, string>>>;

export interface RouteProps<Name extends string = never> {
  readonly params: Promise<Record<Name, string>>;
  readonly searchParams: Promise<Record<string, string | string[] | undefined>>;
}

type QueryChanges = Readonly<Record<string, string | number | null | undefined>>;

/** Decodes the path segments and query string. Blank parameters are dropped, and the first of a repeated one is used. */
export async function parseRouteParams<Name extends string>(
  props: RouteProps<Name>,
): Promise<Record<Name, string> & { query: Query }> {
  const segments = Object.entries<string>(await props.params).map(([name, segment]) => [
    name,
    decodeURIComponent(segment),
  ]);
  const filters = Object.entries(await props.searchParams)
    .map(([name, value]) => [name, [value].flat()[0]?.trim()] as const)
    .filter(([, value]) => value);
  return { ...(Object.fromEntries(segments) as Record<Name, string>), query: Object.fromEntries(filters) };
}

/** The query string of a route handler's request, without blank parameters. */
export function parseRequestQuery({ url }: Request): Query {
  return Object.fromEntries([...new URL(url).searchParams].filter(([, value]) => value));
}

/** A query string with some filters changed. An empty value removes its filter. */
export function buildQueryString(query: Query, changes: QueryChanges = {}): string {
  const filters = Object.entries({ ...query, ...changes }).flatMap(([name, value]) =>
    value == null ? [] : [[name, String(value)]],
  );
  return `?${new URLSearchParams(filters).toString()}`;
}

/** A path whose ids, which are users' text, each stay within one segment. */
export function buildPath(parts: TemplateStringsArray, ...ids: readonly string[]): string {
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

/** A `data:` URL, so that saving the file needs no further request. */
export function buildDataUrl(type: string, text: string): string {
  return `data:${type};base64,${Buffer.from(text).toString("base64")}`;
}
