import { expect, it, onTestFinished } from "vitest";
import { getAuditLog } from "../../apps/server/src/core/audit/log.ts";
import { verifyStore } from "../../apps/server/src/modules/audit/verify-store.ts";
import { openStore } from "../../apps/server/src/platform/store/open.ts";
import { createTestLocation } from "../../apps/server/src/testing/store.ts";
import { startPostgres } from "./testing/postgres.ts";

it("leaves a gapless log when 50 writers on five servers share PostgreSQL", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  const location = await createTestLocation(postgres.url);
  onTestFinished(location.remove);
  const stores = await Promise.all(Array.from({ length: 5 }, () => openStore(location)));
  onTestFinished(async () => void (await Promise.all(stores.map((store) => store.close()))));

  const names = Array.from({ length: 50 }, (_, writer) =>
    Array.from({ length: 10 }, (_, turn) => `${writer} ${turn}`),
  );
  await Promise.all(
    names.map(async (turns, writer) => {
      const store = stores[writer % stores.length];
      for (const name of turns) {
        const event = { action: "data.read" as const, fields: [name] };
        await (writer % 2 === 0
          ? getAuditLog(store).record(null, event)
          : store.transaction((tx) => getAuditLog(store).append(tx, null, event)));
      }
    }),
  );

  const entries = await stores[0].db.auditEntry.findMany({ orderBy: { index: "asc" } });
  expect(entries.map(({ index }) => index)).toEqual([...names.flat().keys()]);
  expect(entries.map(({ body }) => JSON.parse(body).event.fields[0]).sort()).toEqual(names.flat().sort());
  expect(await verifyStore(stores[0], null)).toMatchObject({ intact: true, entries: 500 });
});
