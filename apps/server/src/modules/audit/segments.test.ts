import { afterAll, expect, test } from "vitest";
import { openTestStore } from "../../testing/store.ts";
import { countEntries, SEGMENT_SIZE, streamEntryBatches } from "./segments.ts";

const ENTRY_COUNT = 2 * SEGMENT_SIZE + 500;
const store = await openTestStore();
afterAll(() => store.close());
await store.db.$executeRaw`
  INSERT INTO "AuditEntry" (index, body, hashes, time, action, about)
  SELECT i, '', '', now(), CASE WHEN i % 50 = 0 THEN 'match' ELSE 'other' END, '{}'
  FROM generate_series(0, ${ENTRY_COUNT}::int - 1) i`;

test.each([0, 1, SEGMENT_SIZE, SEGMENT_SIZE + 1, ENTRY_COUNT])(
  "finds each match among the first %i entries once, in either order",
  async (size) => {
    const conditions = [{ action: "match" }];
    const listIndexes = async (order: "asc" | "desc") =>
      (await Array.fromAsync(streamEntryBatches(store, conditions, size, order)))
        .flat()
        .map(({ index }) => index);
    const expected = Array.from({ length: size }, (_, index) => index).filter((index) => index % 50 === 0);
    expect(await countEntries(store, conditions, size)).toBe(expected.length);
    expect(await listIndexes("asc")).toEqual(expected);
    expect(await listIndexes("desc")).toEqual(expected.toReversed());
  },
);
