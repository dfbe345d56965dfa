import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ALL_MODELS, MODELS, STUDIES } from "@chalkline/estimation/internal";
import { afterAll, expect, test } from "vitest";
import { createTestClient } from "../../apps/server/src/testing/app.ts";
import { spawnCommand } from "../testing/service.ts";
import { ROLES } from "../../apps/server/src/core/roles/role-policies.ts";

const directory = await mkdtemp(join(tmpdir(), "chalkline-demo-"));
afterAll(() => rm(directory, { recursive: true, force: true }));

async function signIn(link: string) {
  const response = await fetch(link, { redirect: "manual" });
  const [, token] = /chalkline_session=([^;]+)/.exec(response.headers.get("set-cookie")!)!;
  return createTestClient(new URL(link).origin, token);
}

/** Starts the demo, and gives what each role's link shows. */
async function fetchDemoViews() {
  const demo = spawnCommand(["demo", "--port", "0", "--data", join(directory, "demo")]);
  try {
    await demo.waitFor(/Ctrl-C/);
    const views: Record<string, { name: string; subject: string; simulated: boolean }[]> = {};
    for (const [, role, link] of demo.output().matchAll(/^(\w+) +(http\S+)$/gm)) {
      const user = await signIn(link);
      const { viewer, runs } = await user.request(
        "{ viewer { role } runs(finished: true) { nodes { id name subject simulated } } }",
      );
      expect(viewer.role).toBe(role.toUpperCase());
      views[role] = runs.nodes;
    }
    return views;
  } finally {
    await demo.stop();
  }
}

test("the demo shows each role its part of every model and study, and a restart adds nothing", async () => {
  const views = await fetchDemoViews();
  const listNames = (role: string) => new Set(views[role].map(({ name }) => name));
  expect(Object.keys(views)).toEqual(ROLES);
  expect(listNames("researcher")).toEqual(new Set([...ALL_MODELS, ...STUDIES].map(({ name }) => name)));
  expect(listNames("district")).toEqual(new Set(MODELS.map(({ name }) => name)));
  expect(listNames("principal")).toEqual(
    new Set(MODELS.filter(({ unitKind }) => unitKind !== "district").map(({ name }) => name)),
  );
  const listSubjects = (role: string) => [...new Set(views[role].map(({ subject }) => subject))].sort();
  expect(listSubjects("teacher")).toEqual(expect.arrayContaining(["all", "math", "reading"]));
  expect(listSubjects("principal")).toEqual(["algebra", "all", "math", "reading", "science"]);
  expect(views.admin.every(({ simulated }) => simulated)).toBe(true);
  expect(await fetchDemoViews()).toEqual(views);
}, 300_000);
