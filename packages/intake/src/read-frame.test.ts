import { expect, test } from "vitest";
import { readFrame } from "./read-frame.ts";
import { writeTempFile } from "./testing/table-files.ts";

async function readColumns(text: string, columnNames?: string[]) {
  const { columns } = await readFrame(writeTempFile("table.csv", text), columnNames);
  return Object.fromEntries(
    [...columns].map(([name, column]) => [
      name,
      column.kind === "factor" ? Array.from(column.codes, (code) => column.labels[code]) : [...column.values],
    ]),
  );
}

test("numbers are numeric, and words and look-alike ids are factors", async () => {
  expect(await readColumns("Title\n\ny;group;id\n1,5;b;0010\nNA;a;10\n(2);.;7\n")).toEqual({
    y: [1.5, NaN, -2],
    group: ["b", "a", undefined],
    id: ["0010", "10", "7"],
  });
});

test("a requested column is found in another case, unless two fit", async () => {
  expect(await readColumns("Test Score,x,X\n1,2,3\n", ["test_score", "X"])).toEqual({
    test_score: [1],
    X: [3],
  });
  expect(Object.keys(await readColumns("Ab,aB\n1,2\n", ["ab"]))).toEqual(["Ab", "aB"]);
});

test.each([
  [
    `y,g\n${Array.from({ length: 30 }, (_, i) => `${i}.5,a\n`).join("")}oops,a\n`,
    /line 32, column y: "oops" is not a number/,
  ],
  ["g,y\na,1\nb,2\nTotal,3\n", /line 4: the last row seems to hold totals/],
  ["y,y\n1,2\n", /Two columns are headed "y"/],
  ["y,g\n", /no rows below the header/],
])("rejects table %#", (text, message) => expect(readColumns(text, ["y"])).rejects.toThrow(message));

test("rare words among whole numbers are named, and grouping columns are text as typed", async () => {
  const rows = Array.from({ length: 200 }, (_, i) => ({
    prior: i === 7 ? "ABS" : `${400 + i}`,
    grade: ["K", "1", "2", "3"][i % 4],
    section: ["1.1", "1.10"][i % 2],
  }));
  const path = writeTempFile("data.csv", rows);
  await expect(readFrame(path, ["prior"])).rejects.toThrow(
    /line 9, column prior: "ABS".*--missing-code.*1 such cell/,
  );
  const { columns } = await readFrame(
    path,
    ["prior", "grade", "section"],
    { missingCodes: ["ABS"] },
    { groups: ["section"] },
  );
  expect([...columns.values()]).toMatchObject([
    { kind: "numeric" },
    { labels: ["1", "2", "3", "K"] },
    { labels: ["1.1", "1.10"] },
  ]);
});
