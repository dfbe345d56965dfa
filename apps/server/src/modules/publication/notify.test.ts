import { afterAll, expect, it } from "vitest";
import { District, loadAllEstimates } from "../../testing/district.ts";
import { publishNewRelease } from "../../testing/release.ts";

const district = await District.start({ schools: 6, years: 2, transfers: 0, districts: 1, seed: 7 });
const { app } = district;
afterAll(() => app.close());

it("queues a withdrawal notice for those with a result in the release, and for nobody else", async () => {
  const plan = { models: [{ model: "teacher-year", settings: { subject: "math" } }] };
  const { id, runs } = await publishNewRelease(app.operator, district.datasetId, plan);
  const [{ unitId, schoolIds }] = await loadAllEstimates(
    app.operator,
    `runId: "${runs[0].id}"`,
    "unitId schoolIds",
  );
  const affected = [
    await app.signIn({ role: "teacher", teacherId: unitId }),
    await app.signIn({ role: "principal", schoolIds }),
  ];
  await app.signIn({ role: "teacher", teacherId: "nobody" });
  await app.signIn({ role: "researcher" });
  const site = { url: app.url, sendsMail: true };
  await app.store.db.site.upsert({ where: { id: 1 }, create: site, update: site });

  await app.operator.request(`mutation { withdrawRelease(id: "${id}", reason: "A wrong file.") { id } }`);
  const notices = await app.store.db.notice.findMany();
  expect(notices.map(({ userId }) => userId).sort()).toEqual(affected.map(({ viewer }) => viewer.id).sort());
  expect((await affected[0].request("{ withdrawals { reason } }")).withdrawals).toEqual([
    { reason: "A wrong file." },
  ]);
});
