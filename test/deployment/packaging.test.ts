import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startCommand } from "../testing/service.ts";
import {
  CHECKOUT,
  INSTALL_TIMEOUT_MILLISECONDS,
  installProject,
  packTarball,
  readManifest,
  runInCheckout,
} from "./testing/consumer-project.ts";
import { listDeclarationExamples, listDocsExamples } from "./testing/library-examples.ts";
import { getUnprivilegedIds, createUnprivilegedDirectory } from "./testing/unprivileged.ts";

const LIBRARY_MODULES = ["estimation", "intake", "ledger"];
const { devDependencies } = readManifest(".");
const TYPESCRIPT = `typescript@${devDependencies.typescript}`;
const TSC_OPTIONS = ["--strict", "--module", "nodenext", "--target", "es2025"];

const home = createUnprivilegedDirectory("chalkline-home-");
const directories = [home];
afterAll(() => directories.forEach((directory) => rmSync(directory, { recursive: true })));

async function createProject(...packages: string[]) {
  const cwd = createUnprivilegedDirectory("chalkline-project-");
  directories.push(cwd);
  const { buildCall, run } = await installProject(cwd, home, packages);
  const getBinary = (name: string) => join(cwd, "node_modules/.bin", name);
  return {
    cwd,
    runTsc: (...args: string[]) => run(getBinary("tsc"), ...TSC_OPTIONS, ...args),
    runNode: (...args: string[]) => run(process.execPath, ...args),
    runChalkline: (line: string) => run(getBinary("chalkline"), ...line.split(" ")),
    startChalkline: (line: string) => startCommand(...buildCall(getBinary("chalkline"), ...line.split(" "))),
    readText: (name: string) => readFileSync(join(cwd, name), "utf8"),
    writeText: (name: string, text: string) => writeFileSync(join(cwd, name), text),
  };
}

type Project = Awaited<ReturnType<typeof createProject>>;

function createGitUrl() {
  const repository = join(home, "chalkline.git");
  runInCheckout("git", "clone", "--bare", "--depth=1", `file://${CHECKOUT}`, repository);
  const { uid } = getUnprivilegedIds();
  if (uid) runInCheckout("chown", "-R", String(uid), repository);
  return `git+file://${repository}`;
}

async function listExports(project: Project, specifier: string) {
  return (await project.runNode("-e", `console.log(Object.keys(await import("${specifier}")).join())`)).split(
    ",",
  );
}

async function expectWorkingInstall(project: Project) {
  await project.runChalkline("simulate --schools 6 --years 3 --co-teaching 0 --out files");
  await project.runChalkline(
    "estimate --model teacher-hlm --subject math --scores files/simulated-scores.csv --out out",
  );
  expect(project.readText("out/estimates.csv")).toMatch(/^unit_id,span,.*(\r?\n.+){20}/);
  expect(await listExports(project, "chalkline/intake")).toContain("loadPanel");

  const demo = await project.startChalkline("demo --port 0");
  onTestFinished(async () => void (await demo.kill()));
  const [, link] = await demo.waitFor(/principal +(http\S+)\s/);
  const signedIn = await fetch(link, { redirect: "manual" });
  const cookie = signedIn.headers.get("set-cookie")!.split(";")[0];
  const page = await (await fetch(demo.url, { headers: { cookie } })).text();
  expect(page).toMatch(/Simulated teacher \d+/);
  const [script] = /\/_next\/static\/[^"]+\.js/.exec(page)!;
  expect((await fetch(demo.url + script)).status).toBe(200);
  expect((await demo.stop()).status).toBe(0);
}

/** Creates the files that the examples name: a simulated district, and release 0.1.0's bundle and receipt. */
async function createExampleFiles({ cwd, runChalkline, readText, writeText }: Project) {
  await runChalkline("simulate --schools 8 --years 3 --out district");
  const [header, ...rows] = readText("district/simulated-scores.csv").trimEnd().split(/\r?\n/);
  writeText(
    "scores.csv",
    [`${header},days_absent`, ...rows.map((row, i) => `${row},${i % 7}`), ""].join("\n"),
  );
  writeText("roster.csv", readText("district/simulated-roster.csv"));
  const fixtures = join(import.meta.dirname, "fixtures/0.1.0/pinned");
  const evidence = { "run.zip": "bundle.zip", "receipt.json": "receipt.json", "district.key": "public.key" };
  for (const [name, fixture] of Object.entries(evidence))
    copyFileSync(join(fixtures, fixture), join(cwd, name));
}

test("the package depends on all that its bundled workspaces do", () => {
  const bundled = [
    "packages/estimation",
    "packages/intake",
    "packages/ledger",
    "packages/reports",
    "apps/server",
    "apps/cli",
  ];
  // Only the portal draws charts with these, and Next.js bundles them.
  const portalOnly = ["@observablehq/plot", "linkedom"];
  // Next.js bundles the portal's other dependencies.
  const { next, react, "react-dom": reactDom } = readManifest("apps/portal").dependencies;
  const needed = bundled
    .flatMap((workspace) => Object.entries(readManifest(workspace).dependencies))
    .filter(([name]) => !name.startsWith("@chalkline/") && !portalOnly.includes(name));
  const { dependencies } = readManifest(".");
  expect(dependencies).toEqual({ ...Object.fromEntries(needed), next, react, "react-dom": reactDom });
  for (const [name, version] of needed) expect(dependencies[name], name).toBe(version);
});

describe("installed from npm pack", () => {
  const docsExamples = listDocsExamples(CHECKOUT);
  let project: Project;
  let exportsByModule: { module: string; names: string[] }[];

  beforeAll(async () => {
    project = await createProject(
      packTarball(home),
      TYPESCRIPT,
      `@types/node@${devDependencies["@types/node"]}`,
    );
    await createExampleFiles(project);
    exportsByModule = await Promise.all(
      LIBRARY_MODULES.map(async (module) => ({
        module,
        names: await listExports(project, `chalkline/${module}`),
      })),
    );
  }, INSTALL_TIMEOUT_MILLISECONDS);

  /** Type-checks `examples` and the package's declarations, then runs each under plain Node. */
  async function runExamples(examples: readonly { name: string; code: string }[]) {
    for (const { name, code } of examples)
      for (const extension of ["ts", "mjs"]) project.writeText(`${name}.${extension}`, code);
    await project.runTsc("--noEmit", "--types", "node", ...examples.map(({ name }) => `${name}.ts`));
    const outputs: Record<string, string> = {};
    for (const { name } of examples) outputs[name] = await project.runNode(`${name}.mjs`);
    for (const [name, output] of Object.entries(outputs)) expect(output, name).not.toMatch(/undefined|NaN/);
    return outputs;
  }

  test("the command and the demo work", () => expectWorkingInstall(project));

  test("the docs' examples type-check and run, and give the command's estimates", async () => {
    const outputs = await runExamples(docsExamples);
    expect(Object.keys(outputs)).toEqual(expect.arrayContaining(["engine-1", "models-1", "studies-1"]));
    expect(outputs["library-2"]).toContain("days_absent");
    expect(outputs["library-5"]).toMatch(/^INVALID_INPUT .*absent\.csv/);

    await project.runChalkline(
      "estimate --model teacher-year --subject math --scores scores.csv --roster roster.csv --out command",
    );
    const [actual, expected] = ["estimates.csv", "command/estimates.csv"].map((name) =>
      parse(project.readText(name), { columns: true }),
    );
    expect(actual.length).toBeGreaterThan(100);
    expect(expected).toMatchObject(actual);
  });

  test("every exported function has an @example that type-checks and runs", async () => {
    const examples = listDeclarationExamples(join(project.cwd, "node_modules/chalkline/dist"));
    const functions = exportsByModule.flatMap(({ names }) => names).filter((name) => /^[a-z]/.test(name));
    expect(examples.map(({ name }) => name).sort()).toEqual(functions.sort());
    const imports = [
      'import { readFile } from "node:fs/promises";',
      ...exportsByModule.map(({ module, names }) => `import { ${names} } from "chalkline/${module}";`),
    ];
    await runExamples(examples.map(({ name, code }) => ({ name, code: [...imports, code].join("\n") })));
  });

  test("docs/library.md lists exactly what is exported", () => {
    const page = project.readText("node_modules/chalkline/docs/library.md");
    for (const { module, names } of exportsByModule) {
      const cells = Array.from(
        page.matchAll(new RegExp(`^\\| ${module} \\|([^|]+)`, "gm")),
        ([, cell]) => cell,
      );
      expect(cells.join().match(/\w+/g)?.sort()).toEqual(names.toSorted());
    }
  });

  // Intake falls back to one thread if its worker fails, so the row count alone would not show a missing worker.
  test.skipIf(availableParallelism() < 2)("a large file is read by worker threads", async () => {
    const rowCount = 500_000;
    project.writeText("large.csv", `score,note\n${`1,${"x".repeat(90)}\n`.repeat(rowCount)}`);
    project.writeText(
      "large.mjs",
      `import { readFrame } from "chalkline/intake";
      let workerResultCount = 0;
      process.on("worker", (worker) => worker.once("message", () => workerResultCount++));
      const { length } = await readFrame("large.csv", ["score"]);
      console.log(JSON.stringify({ length, workerResultCount }));`,
    );
    expect(JSON.parse(await project.runNode("large.mjs"))).toEqual({
      length: rowCount,
      workerResultCount: 1,
    });
  });
});

test(
  "installed from a git URL, the command, the library and the demo work",
  async () => expectWorkingInstall(await createProject(createGitUrl())),
  INSTALL_TIMEOUT_MILLISECONDS,
);

test(
  "the estimation package installs, type-checks and runs on its own",
  async () => {
    const project = await createProject(
      packTarball(home, "--workspace", "@chalkline/estimation"),
      TYPESCRIPT,
    );
    project.writeText(
      "main.ts",
      `import { fitModel, simulateDistrict } from "@chalkline/estimation";
      const { panel } = simulateDistrict({ schools: 6, years: 3 });
      const used: number = fitModel("teacher-hlm", panel, { subject: "math" }).run.rows.used;
      // @ts-expect-error -- which shows that the types are there
      panel.noSuchColumn;
      console.log(used);`,
    );
    await project.runTsc("main.ts");
    expect(Number(await project.runNode("main.js"))).toBeGreaterThan(1000);
    const documentedInFirstRelease = [
      "ChalklineError",
      "compareRuns",
      "explainEstimate",
      "fitFormula",
      "fitMixedModel",
      "fitModel",
      "runModel",
      "runStudy",
      "simulateDistrict",
    ];
    expect(await listExports(project, "@chalkline/estimation")).toEqual(
      expect.arrayContaining(documentedInFirstRelease),
    );
  },
  INSTALL_TIMEOUT_MILLISECONDS,
);
