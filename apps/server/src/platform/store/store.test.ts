import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openTestStore } from "../../testing/store.ts";
import { encodeBulkRows } from "../database/copy-format.ts";
import { copyRows } from "../database/copy.ts";
import type { Store } from "./store.ts";

let store: Store;
beforeAll(async () => {
  store = await openTestStore();
  await store.db.$executeRaw`CREATE TABLE sample (
    n int UNIQUE DEFERRABLE INITIALLY DEFERRED, x float8, words text, list text[], codes int[], flag bool,
    rank real, id uuid)`;
});
afterAll(() => store.close());

const countRows = async () =>
  (await store.db.$queryRaw<{ n: number }[]>`SELECT count(*)::int n FROM sample`)[0].n;
const encodeIntegerRows = (...numbers: number[]) =>
  encodeBulkRows(
    "sample",
    { n: "int" },
    numbers.map((n) => ({ n })),
  );

describe("a transaction", () => {
  test("rolls back its copied rows", async () => {
    const failing = store.transaction(async (tx) => {
      await copyRows(tx, encodeIntegerRows(1, 2, 3));
      throw new Error("forced rollback");
    });
    await expect(failing).rejects.toThrow("forced rollback");
    expect(await countRows()).toBe(0);
  });

  test("fails if its commit does", async () => {
    await expect(store.transaction((tx) => copyRows(tx, encodeIntegerRows(1, 1)))).rejects.toThrow();
    expect(await countRows()).toBe(0);
  });

  test("leaves the store usable after a bad row or statement", async () => {
    const rows = encodeBulkRows("sample", { n: "text" }, Array(300_000).fill({ n: "seven" }));
    await expect(store.transaction((tx) => copyRows(tx, rows))).rejects.toThrow("incorrect binary data");
    await expect(store.transaction((tx) => copyRows(tx, { ...rows, table: "absent" }))).rejects.toThrow(
      "absent",
    );
    expect(() => encodeIntegerRows(0.5)).toThrow("does not fit");
    expect(() => encodeBulkRows("sample", { rank: "real" }, [{ rank: 0.1 }])).toThrow("does not fit");
    await expect(store.db.$queryRaw`SELECT 1 / ${0}`).rejects.toThrow("division by zero");
    await expect(store.transaction((tx) => tx.$queryRaw`SELECT 1 / ${0}`)).rejects.toThrow(
      "division by zero",
    );
    expect(await countRows()).toBe(0);
  });
});

test("copied values come back exactly", async () => {
  const specialCharacters = 'tab\there\r\n\\N \\. "é" {a,b} NULL';
  const rows = [
    {
      n: 1,
      x: 0.1 + 0.2,
      words: specialCharacters,
      list: [specialCharacters, "", "NULL"],
      codes: [-1, 2 ** 31 - 1],
      flag: true,
      rank: 87,
      id: crypto.randomUUID(),
    },
    { n: 2, x: null, words: null, list: [], codes: [], flag: false, rank: 0.5, id: crypto.randomUUID() },
    {
      n: 3,
      x: -5e-324,
      words: "語😀".repeat(50_000),
      list: null,
      codes: null,
      flag: null,
      rank: null,
      id: null,
    },
  ];
  const types = {
    n: "int",
    x: "float",
    words: "text",
    list: "text[]",
    codes: "int[]",
    flag: "bool",
    rank: "real",
    id: "uuid",
  } as const;
  await store.transaction(async (tx) => {
    await copyRows(tx, encodeIntegerRows());
    await copyRows(tx, encodeBulkRows("sample", types, rows));
  });
  expect(await store.db.$queryRaw`SELECT * FROM sample ORDER BY n`).toEqual(rows);
});

test("times are stored as the instant that was written", async () => {
  const createdAt = new Date("2024-06-01T12:00:00Z");
  await store.db.user.create({ data: { email: "admin@example.org", role: "admin", createdAt } });
  const stored = await store.db.$queryRaw`SELECT extract(epoch FROM "createdAt")::float8 seconds FROM "User"`;
  expect(stored).toEqual([{ seconds: createdAt.getTime() / 1000 }]);
});
