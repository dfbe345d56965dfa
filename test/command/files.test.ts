import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLEAN_SCORES } from "../../packages/intake/src/testing/clean-scores.ts";
import {
  REJECTED_FILES,
  REPAIRED_FILES,
  TWO_DISTRICTS,
} from "../../packages/intake/src/testing/malformed-files.ts";
import {
  type Content,
  writeInputFiles,
  parseCsv,
  renameFields,
  writeTempFile,
  createTempDirectory,
} from "../../packages/intake/src/testing/table-files.ts";
import { VARIANTS } from "../../packages/intake/src/testing/variants.ts";
import { getCommandOutput, spawnCommand } from "../testing/service.ts";

const buildFileFlags = (files: Parameters<typeof writeInputFiles>[0]) =>
  writeInputFiles(files).flatMap(({ role, path }) => [`--${role}`, path]);
const ESTIMATE = ["estimate", "--model", "teacher-year", "--subject", "math"];

async function computeEstimates(flags: string[]) {
  const out = createTempDirectory();
  await getCommandOutput([...ESTIMATE, ...flags, "--out", out]);
  return readFileSync(join(out, "estimates.csv"), "utf8");
}

const readEstimates = (scores: Content, ...flags: string[]) =>
  computeEstimates([...buildFileFlags({ scores }), ...flags]);
const clean = await readEstimates(CLEAN_SCORES);

test.each(["all of it at once", "gzipped TSV", "xlsx", "Parquet"])(
  "%s gives the clean file's estimates",
  async (name) => {
    expect(await readEstimates(await VARIANTS[name](CLEAN_SCORES))).toBe(clean);
  },
);

test("so does a file under other headers, with a mapping", async () => {
  const scores = CLEAN_SCORES.map((row) => renameFields(row, (name) => (name === "score" ? "Points" : name)));
  const mapping = writeTempFile(
    "mapping.json",
    JSON.stringify({ columns: [{ field: "score", column: "Points" }] }),
  );
  expect(await readEstimates(scores, "--mapping", mapping)).toBe(clean);
});

test("so does a file converted to Parquet, and converting never overwrites an input", async () => {
  const out = createTempDirectory();
  const converted = await getCommandOutput([
    "convert",
    ...buildFileFlags({ scores: CLEAN_SCORES }),
    "--parquet",
    "--out",
    out,
  ]);
  expect(await computeEstimates(["--scores", converted])).toBe(clean);
  await expect(
    getCommandOutput(["convert", "--scores", converted, "--parquet", "--out", out]),
  ).rejects.toThrow(/is an input/);
});

test.each(Object.entries(REJECTED_FILES))(
  "estimate refuses %s, and writes nothing",
  async (_, [files, message]) => {
    const out = join(createTempDirectory(), "out");
    const { status, stderr } = await spawnCommand([...ESTIMATE, ...buildFileFlags(files), "--out", out])
      .exited;
    expect(stderr).toMatch(message);
    expect([status, existsSync(out)]).toEqual([1, false]);
  },
);

test.each(Object.entries(REPAIRED_FILES))("check reports %s", async (_, { files, setAside, warning }) => {
  const path = join(createTempDirectory(), "set-aside.csv");
  expect(await getCommandOutput(["check", ...buildFileFlags(files), "--set-aside", path])).toMatch(warning);
  expect(parseCsv(readFileSync(path, "utf8")).map(({ line, reason }) => `${line} ${reason}`)).toEqual(
    setAside,
  );
});

test("local ids give each district its own units, and ids are printed as text", async () => {
  const scores = TWO_DISTRICTS.map((row) => ({
    ...row,
    district_id: row.district_id === "A" ? "007" : "=B",
  }));
  const units = new Set(
    parseCsv(await readEstimates(scores, "--ids", "local")).map(({ unit_id }) => unit_id),
  );
  const own = [...new Set(parseCsv(clean).map(({ unit_id }) => unit_id))];
  expect(units).toEqual(new Set(own.flatMap((id) => [`007:${id}`, `'=B:${id}`])));
});

test("import takes a year at a time with the saved mapping, and keeps no student's name", async () => {
  const data = join(createTempDirectory(), "store");
  const runChalkline = async (...args: string[]) =>
    JSON.parse(await getCommandOutput([...args, "--data", data, "--json"]));
  const buildScoresForYears = (isSelected: (year: string) => boolean) => {
    const rows = CLEAN_SCORES.filter(({ year }) => isSelected(year)).map((row) => ({
      ...row,
      last_name: "Zzyzx",
    }));
    return buildFileFlags({
      scores: rows.map((row) => renameFields(row, (name) => (name === "score" ? "Points" : name))),
    });
  };
  const mapping = writeTempFile(
    "mapping.json",
    JSON.stringify({ columns: [{ field: "score", column: "Points" }] }),
  );
  const first = await runChalkline(
    "import",
    ...buildScoresForYears((year) => year < "2023"),
    "--mapping",
    mapping,
  );
  const second = await runChalkline(
    "import",
    ...buildScoresForYears((year) => year === "2023"),
    "--add-to",
    first.id,
  );
  expect([second.version, second.quality.tables[0].rows]).toEqual([2, CLEAN_SCORES.length]);

  const out = join(createTempDirectory(), "estimates.csv");
  await runChalkline("run", second.id, "--model", "teacher-year", "--subject", "math", "--out", out);
  const selectValues = (text: string) =>
    parseCsv(text)
      .map(({ unit_id, span, year, raw }) => [unit_id, span, year, raw].join())
      .sort();
  expect(selectValues(readFileSync(out, "utf8"))).toEqual(selectValues(clean));
  const stored = readdirSync(data, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(
    stored.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes("Zzyzx")),
  ).toEqual([]);
});
