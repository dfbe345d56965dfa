import * as fc from "fast-check";
import { extractText } from "unpdf";
import { expect, test } from "vitest";
import { buildFileName } from "./file-names.ts";
import { type PrintedEstimate, type PrintedRelease, renderPdf, type UnitDocument } from "./index.ts";

const RELEASE: PrintedRelease = {
  id: "release",
  name: "Spring",
  publishedAt: "2024-09-01T12:00:00Z",
  appealsCloseAt: null,
  printedAt: "2024-09-02T12:00:00Z",
  isSuperseded: false,
  isSimulated: false,
  keyFingerprint: null,
  digests: {},
  runs: [
    {
      id: "run",
      name: "school-year",
      subject: "math",
      finishedAt: null,
      title: "Annual",
      variant: null,
      levelRule: { levelBasis: "ESTIMATE", levelCut: 1, outerLevelCut: 2 },
      labels: [],
      notes: [],
      latestYear: 2024,
    },
  ],
};

const ESTIMATE: PrintedEstimate = {
  id: "estimate",
  runId: "run",
  sourceRunId: "run",
  unitKind: "SCHOOL",
  unitId: "S1",
  unitName: null,
  span: "YEAR",
  year: 2024,
  lastYear: 2024,
  grade: 4,
  students: 40,
  withheld: null,
  level: "ABOVE",
  raw: null,
  rawSe: null,
  estimate: 0.12,
  se: 0.1,
  lower: -0.08,
  upper: 0.32,
  reliability: null,
  percentile: null,
  percentileLower: null,
  percentileUpper: null,
  probabilityAboveAverage: 0.88,
  scalePoints: null,
  percentilePoints: null,
  omittedSubjects: null,
  connectedSet: null,
  medianSgp: null,
  medianSgpLower: null,
  medianSgpUpper: null,
};

async function renderPages(document: Partial<UnitDocument>, release = RELEASE) {
  const empty = {
    kind: "school",
    unitId: "S1",
    unitName: null,
    estimates: [],
    memberEstimates: [],
    groups: [],
  } as const;
  const { bytes } = await renderPdf(release, { ...empty, ...document });
  return (await extractText(new Uint8Array(bytes))).text.map((page) => page.replace(/\s+/g, " "));
}

test.each(["Nguyễn Thị Đào", "Łukasz Çağlar", "Ольга Παππά", "王小明 Wang", "김민준", "שרה כהן"])(
  "prints the name %s",
  async (unitName) => {
    expect((await renderPages({ unitName }))[0]).toContain(unitName);
  },
);

test("prints a character that no font has as its code point", async () => {
  expect((await renderPages({ unitName: "A\u{20bb7}" }))[0]).toContain("A[U+20BB7]");
});

test("suppresses a small grade, and the groups whose total would disclose it", async () => {
  const small = { ...ESTIMATE, grade: 5, students: 7, estimate: 0.77, lower: 0.55, upper: 0.99 };
  const unrated = { ...ESTIMATE, grade: 3, estimate: null, withheld: "No earlier score." };
  const values = { students: 47, growth: 0.21, se: 0.1, achievement: null };
  const groups = [{ subject: "math", year: 2024, dimension: "all", group: "all", values }];
  const text = (await renderPages({ estimates: [ESTIMATE, small, unrated], groups })).join(" ");
  expect(text).toContain("grade 4 +0.12 −0.08 to +0.32");
  expect(text).toContain("grade 5 Not shown");
  expect(text).not.toMatch(/0\.77|0\.55|0\.21|7 students/);
  expect((await renderPages({ estimates: [ESTIMATE], groups })).join(" ")).toContain("All students +0.21");
});

test("prints a percentile run's medians beside another model's results, and suppresses a small one", async () => {
  const release = {
    ...RELEASE,
    runs: [...RELEASE.runs, { ...RELEASE.runs[0], id: "sgp", name: "school-percentile" }],
  };
  const median = {
    ...ESTIMATE,
    runId: "sgp",
    sourceRunId: "sgp",
    medianSgp: 62,
    medianSgpLower: 51,
    medianSgpUpper: 70,
  };
  const rows = [ESTIMATE, median, { ...median, grade: 5, students: 7, medianSgp: 83 }];
  for (const document of [{ estimates: rows }, { kind: "district" as const, memberEstimates: rows }]) {
    const text = (await renderPages(document, release)).join(" ");
    expect(text).toMatch(
      /Median Likely range.*grade 4 62 51 to 70 40 students.*grade 5 Not shown.*Typical growth is 50/,
    );
    expect(text).not.toContain("83");
  }
});

test("a long table keeps every row, with its header and the release on each page", async () => {
  const memberEstimates = Array.from({ length: 120 }, (_, index) => ({
    ...ESTIMATE,
    unitId: `S${index}`,
    grade: null,
  }));
  const pages = await renderPages({ kind: "district", memberEstimates });
  expect(pages.join(" ").match(/School S\d+/g)).toEqual(
    memberEstimates.map(({ unitId }) => `School ${unitId}`),
  );
  pages.forEach((page, index) => {
    expect(page).toContain(`Spring Page ${index + 1} of ${pages.length}`);
    expect(page.includes("Likely range")).toBe(page.includes("School S"));
  });
});

test("file names are portable, and distinct on a case-insensitive file system", async () => {
  const unitId = fc.oneof(
    fc.string({ unit: "binary", maxLength: 300 }),
    fc.string({ unit: fc.constantFrom(..."aA./\\- "), maxLength: 3 }),
  );
  await fc.assert(
    fc.property(fc.uniqueArray(unitId, { minLength: 20 }), (ids) => {
      const names = ids.map((id) => buildFileName({ kind: "teacher", unitId: id }, false).toLowerCase());
      for (const name of names) expect(name).toMatch(/^teacher-[a-z0-9-]{1,60}\.pdf$/);
      expect(new Set(names).size).toBe(ids.length);
    }),
    { seed: 1 },
  );
});
