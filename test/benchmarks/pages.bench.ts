// Usage: npm run bench -- pages [SCORES.csv]. Publishes a simulated state, then times every page that links lead to.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crawlPages, fetchPage, getRoute, type FetchedPage } from "../browser/testing/crawl.ts";
import { findBrokenPages } from "../browser/testing/inspect.ts";
import { getCommandOutput } from "../testing/service.ts";
import { Site } from "../testing/site.ts";
import { computeMedian, printTable } from "./measure.ts";

const STATE_SCHOOLS = 730;
const MODELS = ["teacher-year", "school-year", "teacher-hlm", "school-cohort"];
const STUDIES = ["stability", "coherence"];
const REPEATS = 5;

function requireUnbrokenPages(pages: FetchedPage[]) {
  if (findBrokenPages(pages).length > 0) throw new Error(`Broken: ${findBrokenPages(pages).join(", ")}`);
  return pages;
}

async function publishState(site: Site, scores: string) {
  const dataset = await site.getJson("import", "--scores", scores);
  const startJob = async (kind: string, name: string): Promise<string> =>
    (await site.getJson("run", dataset.id, kind, name, "--subject", "math")).id;
  const runs = [];
  for (const model of MODELS) runs.push(await startJob("--model", model));
  for (const id of runs) await site.getOutput("publish", id);
  const studies = [];
  for (const study of STUDIES) studies.push(await startJob("--study", study));
  const other = (await site.getJson("run", dataset.id, "--model", MODELS[0], "--subject", "reading")).id;
  return [
    ...runs.flatMap((id) => [`/runs/${id}/estimates`, `/runs/${id}/fit`]),
    ...studies.map((id) => `/studies/${id}`),
    `/runs/compare?before=${runs[0]}&after=${other}`,
  ];
}

async function measurePages(site: Site, scores: string) {
  const { admin, url } = await site.serve();
  const researchPages = await publishState(site, scores);
  const signIn = async (email: string, ...role: string[]) => {
    await site.getOutput("user", "add", email, "--role", ...role);
    return site.getOutput("token", email);
  };

  // Each visit is a different principal's first, so no cache holds that school's rows.
  const { schools } = await admin.request(`{ schools(first: ${REPEATS + 1}) { nodes { id } } }`);
  const times = new Map<string, number[]>();
  const recordTime = (page: string, elapsed: number) =>
    times.set(page, [...(times.get(page) ?? []), elapsed]);
  for (const [index, { id }] of schools.nodes.entries()) {
    const pages = requireUnbrokenPages(
      await crawlPages(url, await signIn(`principal-${index}@example.org`, "principal", "--school", id)),
    );
    const firstOfRoute = new Map(pages.reverse().map((page) => [getRoute(page.address), page.milliseconds]));
    // The first principal also waits for the server to load the pages' code, so is not timed.
    if (index > 0) for (const [route, elapsed] of firstOfRoute) recordTime(`principal | ${route}`, elapsed);
  }

  const researcher = await signIn("researcher@example.org", "researcher");
  const linked = new Map(
    (await crawlPages(url, researcher)).reverse().map(({ address }) => [getRoute(address), address]),
  );
  for (const address of new Set([...linked.values(), ...researchPages])) {
    for (let repeat = 0; repeat < REPEATS; repeat++)
      recordTime(
        `researcher | ${getRoute(address)}`,
        requireUnbrokenPages([await fetchPage(url, address, researcher)])[0].milliseconds,
      );
  }
  printTable(
    ["role", "page", "median ms", "slowest ms"],
    [...times].map(([page, all]) => [page, computeMedian(all).toFixed(0), Math.max(...all).toFixed(0)]),
  );
}

const testDirectory = mkdtempSync(join(tmpdir(), "chalkline-pages-"));
const site = new Site({ directory: join(testDirectory, "store") });
try {
  const inputScores = process.argv.at(2);
  if (!inputScores)
    await getCommandOutput([
      "simulate",
      "--schools",
      String(STATE_SCHOOLS),
      "--co-teaching",
      "0",
      "--out",
      testDirectory,
    ]);
  await measurePages(site, inputScores ?? join(testDirectory, "simulated-scores.csv"));
} finally {
  await site.killAll();
  rmSync(testDirectory, { recursive: true });
}
