import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { StoreClient } from "../../apps/server/src/app/operator-api/client.ts";
import { createTestLocation } from "../../apps/server/src/testing/store.ts";
import { Site } from "../testing/site.ts";

async function createSite() {
  const location = await createTestLocation();
  const site = new Site(location);
  onTestFinished(() => site.killAll().finally(location.remove));
  return site;
}

test("users and tokens are managed from the command, before a server runs and while it does", async () => {
  const site = await createSite();
  const email = "principal@example.org";
  await site.getOutput("user", "add", email, "--role", "principal", "--school", "0010", "--school", "7");
  const { url } = await site.serve();
  const principal = new StoreClient(url, await site.getOutput("token", email, "--label", "R script"));
  const queryViewer = () => principal.request("{ viewer { schoolIds } }");
  expect(await queryViewer()).toEqual({ viewer: { schoolIds: ["0010", "7"] } });

  await site.getOutput("user", "update", email, "--school", "7");
  expect(await queryViewer()).toEqual({ viewer: { schoolIds: ["7"] } });
  const link = await site.getOutput("user", "invite", email, "--public-url", url);
  const signedIn = await fetch(link, { method: "POST", redirect: "manual" });
  expect(signedIn.headers.get("set-cookie")).toContain("chalkline_session=");

  const [id, , label] = (await site.getOutput("token", "list", email)).split("\t");
  expect(label).toBe("R script");
  await site.getOutput("token", "revoke", id);
  await expect(queryViewer()).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
});

test("a mistyped directory or setting is named, and makes no store", async () => {
  const site = await createSite();
  const directory = join(site.location.directory, "typo");
  await expect(new Site({ directory }).getOutput("audit", "verify")).rejects.toThrow("There is no store in");
  expect(existsSync(directory)).toBe(false);
  await expect(site.getOutput("serve", "--port=0", "--trust-proxy=yes")).rejects.toThrow(
    "chalkline: --trust-proxy takes",
  );
});
