import { parse } from "csv-parse/sync";
import { parquetReadObjects } from "hyparquet";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { TestUser } from "../../testing/app.ts";
import { District, loadAllEstimates, panel } from "../../testing/district.ts";
import { publishNewRelease } from "../../testing/release.ts";

type Row = Record<string, string>;

let district: District;
let admin: TestUser;

beforeAll(async () => {
  district = await District.start();
  admin = await district.app.signIn({ role: "admin" });
});
afterAll(() => district.app.close());

const downloadRows = async (user: TestUser, path: string): Promise<Row[]> =>
  parse(await (await user.fetch(`/downloads/${path}`)).text(), { columns: true });
const sumColumn = (rows: readonly Row[], getValue: (row: Row) => number) =>
  rows.reduce((total, row) => total + getValue(row), 0);

describe("a run's analysis sample", () => {
  let runId: string;
  beforeAll(async () => {
    runId = await district.runModel("teacher-year");
  });

  it("gives a researcher the rows behind each estimate, under pseudonyms and in their order", async () => {
    const researcher = await district.app.signIn({ role: "researcher" });
    const rows = await downloadRows(researcher, `runs/${runId}/sample.csv`);
    const realIds = new Set([...panel.ids.students, ...panel.ids.teachers]);
    expect(rows.filter((row) => realIds.has(row.student_id) || realIds.has(row.unit_id))).toEqual([]);
    const students = rows.map((row) => row.student_id);
    expect(students).toEqual(students.toSorted());

    const estimates = await loadAllEstimates(
      researcher,
      `runId: "${runId}", filter: { span: YEAR }`,
      "unitId year grade raw",
    );
    expect(estimates.length).toBeGreaterThan(10);
    for (const { unitId, year, grade, raw } of estimates) {
      const own = rows.filter((row) => row.unit_id === unitId && +row.year === year && +row.grade === grade);
      expect(
        sumColumn(own, (row) => +row.share * +row.residual) / sumColumn(own, (row) => +row.share),
      ).toBeCloseTo(raw, 10);
    }
  });

  it("gives an admin real ids, and the same rows as Parquet", async () => {
    const rows = await downloadRows(admin, `runs/${runId}/sample.csv`);
    const file = await (await admin.fetch(`/downloads/runs/${runId}/sample.parquet`)).arrayBuffer();
    const records = await parquetReadObjects({ file });
    expect(panel.ids.students).toContain(rows[0].student_id);
    expect(records.map((row) => [row.student_id, row.residual])).toEqual(
      rows.map((row) => [row.student_id, +row.residual]),
    );
  });
});

describe("a release's public file", () => {
  let path: string;
  beforeAll(async () => {
    const models = ["teacher-year", "school-year", "district-year"].map((model) => ({
      model,
      settings: { subject: "math" },
    }));
    path = `releases/${(await publishNewRelease(admin, district.datasetId, { models })).id}/public.csv`;
  });

  it("has districts, schools and groups, and no teacher", async () => {
    const rows = await downloadRows(admin, `${path}?minStudents=1`);
    expect(Object.keys(rows[0]).join()).toBe(
      "unit_kind,unit_id,subject,year,grade,group,students,estimate,se",
    );
    expect(new Set(rows.map((row) => row.unit_kind))).toEqual(new Set(["district", "school"]));
    const countPoor = (kind: string) =>
      sumColumn(
        rows.filter((row) => row.unit_kind === kind && row.group === "frl: yes"),
        (row) => +row.students,
      );
    expect(countPoor("district")).toBeGreaterThan(0);
    expect(countPoor("district")).toBe(countPoor("school"));
  });

  it("empties each small cell, and never one cell alone among a unit's groups and their total", async () => {
    const [whole, rows] = [
      await downloadRows(admin, `${path}?minStudents=1`),
      await downloadRows(admin, path),
    ];
    const small = rows.filter((_, i) => +whole[i].students < 10);
    expect(small.length).toBeGreaterThan(0);
    expect(small.filter((row) => row.students + row.estimate + row.se !== "")).toEqual([]);
    const groups = rows.filter(({ group }) => group !== "all");
    const getUnitYear = (row: Row) => [row.unit_kind, row.unit_id, row.year].join();
    const totals = new Map(
      rows.filter((row) => row.group === "all" && row.grade === "").map((row) => [getUnitYear(row), row]),
    );
    for (const cells of Map.groupBy(groups, (row) => getUnitYear(row) + row.group.split(":")[0]).values()) {
      const sum = [totals.get(getUnitYear(cells[0]))!, ...cells];
      expect(sum.filter(({ students }) => students === "").length).not.toBe(1);
    }
    expect(groups.filter(({ students }) => students !== "").length).toBeGreaterThan(0);
    expect((await admin.fetch(`/downloads/${path}?minStudents=0`)).status).toBe(400);
  });
});
