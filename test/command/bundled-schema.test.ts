import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildClientSchema, getIntrospectionQuery, lexicographicSortSchema, printSchema } from "graphql";
import { expect, onTestFinished, test } from "vitest";
import { Site } from "../testing/site.ts";

// The bundler renames a class whose name a bundled library also uses, and a GraphQL type may be named after it.
test("the built command serves the committed schema, and warns of nothing", async () => {
  const directory = mkdtempSync(join(tmpdir(), "chalkline-test-"));
  const site = new Site({ directory }, { NODE_OPTIONS: "--throw-deprecation" });
  onTestFinished(() => site.killAll().then(() => rmSync(directory, { recursive: true })));
  const { admin } = await site.serve();
  const query = getIntrospectionQuery({ specifiedByUrl: true, inputValueDeprecation: true, oneOf: true });
  const served = printSchema(lexicographicSortSchema(buildClientSchema(await admin.request(query))));
  expect(`${served}\n`).toBe(
    readFileSync(join(import.meta.dirname, "../../apps/server/schema.graphql"), "utf8"),
  );
});
