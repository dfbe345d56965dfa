import { parseHTML } from "linkedom";

export interface FetchedPage {
  readonly address: string;
  readonly status: number;
  /** All that the server sent, with the data that React hydrates from. */
  readonly body: string;
  /** To the last byte, streamed parts included. */
  readonly milliseconds: number;
}

export async function fetchPage(
  origin: string,
  address: string,
  session?: string,
  headers = {},
): Promise<FetchedPage> {
  const cookie = session && { cookie: `chalkline_session=${session}` };
  const started = performance.now();
  const response = await fetch(origin + address, { headers: { ...cookie, ...headers } });
  const body = await response.text();
  return { address, status: response.status, body, milliseconds: performance.now() - started };
}

/** The pages that a page links to. Downloads and sort orders are left out. */
function extractLinks({ address, body }: FetchedPage): string[] {
  const anchors = parseHTML(body).document.querySelectorAll("a[href]:not([download], [rel=nofollow])");
  return [...anchors].map((anchor) => {
    const { pathname, search } = new URL(anchor.getAttribute("href")!, `http://portal${address}`);
    return pathname + search;
  });
}

/** An address without its ids or filters: `/teachers/:id`. */
export function getRoute(address: string): string {
  return address.split("?")[0].replace(/^(\/\w+)\/(?!(new|compare|together|import|groups)\b)[^/]+/, "$1/:id");
}

/** A route with the name of the filter that was added last, so that filters are not tried in every combination. */
function getUrlPattern(address: string): string {
  const filters = [...new URL(address, "http://portal").searchParams.keys()];
  return [getRoute(address), ...filters.slice(-1)].join("?");
}

/** Follows plain links from the first page, and fetches up to `pagesPerPattern` pages of each URL pattern. */
export async function crawlPages(
  origin: string,
  session: string,
  pagesPerPattern = 1,
): Promise<FetchedPage[]> {
  const queue = new Set(["/"]);
  const pages: FetchedPage[] = [];
  for (const address of queue) {
    if (
      pages.filter((page) => getUrlPattern(page.address) === getUrlPattern(address)).length >= pagesPerPattern
    )
      continue;
    const page = await fetchPage(origin, address, session);
    pages.push(page);
    for (const link of extractLinks(page)) queue.add(link);
  }
  return pages;
}
