import { getIntrospectionQuery } from "graphql";
import { auditServer } from "graphql-http";
import { afterAll, expect, test, vi } from "vitest";
import { ScheduledPool } from "../platform/database/scheduled-pool.ts";
import { getErrorCodes, District } from "../testing/district.ts";

const district = await District.start();
const { app } = district;
afterAll(() => app.close());
const runId = await district.publishModel("teacher-year");
const researcher = await app.signIn({ role: "researcher" });

function postGraphql(body: string, headers = {}) {
  return researcher.fetch("/graphql", {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
  });
}

test("it passes every MUST of graphql-http's audit", async () => {
  const results = await auditServer({
    url: "http://audited/graphql",
    fetchFn: (url: string, init: RequestInit) => researcher.fetch(url.replace("http://audited", ""), init),
  });
  const musts = results.filter(({ name }) => name.startsWith("MUST"));
  expect(musts.length).toBeGreaterThan(10);
  expect(musts.filter(({ status }) => status !== "ok").map(({ name }) => name)).toEqual([]);
});

test("tools can read the whole schema", async () => {
  const query = getIntrospectionQuery({ inputValueDeprecation: true, specifiedByUrl: true, oneOf: true });
  expect((await researcher.request(query)).__schema.types.length).toBeGreaterThan(100);
});

test("a query may nest 15 deep, through fragments too", async () => {
  const buildNestedQuery = (depth: number) =>
    `{ dataset(id: "${district.datasetId}") { ...inner } }
    fragment inner on Dataset { ${"parent { ".repeat(depth - 2)} id ${"}".repeat(depth - 2)} }`;
  expect(getErrorCodes(await researcher.raw(buildNestedQuery(15)))).toEqual([]);
  expect(getErrorCodes(await researcher.raw(buildNestedQuery(16)))).toEqual(["LIMIT_EXCEEDED"]);
});

test("a page holds up to 1,000", async () => {
  const requestPage = (first: number) =>
    researcher.raw(
      "query ($runId: ID!, $first: Int) { estimates(runId: $runId, first: $first) { totalCount } }",
      {
        runId,
        first,
      },
    );
  expect((await Promise.all([0, 1000, 1001, -1].map(requestPage))).map(getErrorCodes)).toEqual([
    [],
    [],
    ["LIMIT_EXCEEDED"],
    ["INVALID_INPUT"],
  ]);
});

test("cost counts page sizes, whether written out, passed as variables or left to a variable's default", async () => {
  const buildPagedQuery = (size: string) =>
    `{ runs(first: ${size}) { nodes { estimates(first: ${size}) { nodes { id } } } } }`;
  const responses = await Promise.all([
    researcher.raw(`query ($size: Int) ${buildPagedQuery("$size")}`, { size: 100 }),
    researcher.raw(`query ($size: Int) ${buildPagedQuery("$size")}`, { size: 1000 }),
    researcher.raw(`query ($size: Int = 1000) ${buildPagedQuery("$size")}`),
    researcher.raw(buildPagedQuery("1000")),
  ]);
  expect(responses.map(getErrorCodes)).toEqual([
    [],
    ["LIMIT_EXCEEDED"],
    ["LIMIT_EXCEEDED"],
    ["LIMIT_EXCEEDED"],
  ]);
});

test("unpaginated lists cannot exceed the response size limit", async () => {
  const aliases = Array.from({ length: 8 }, (_, i) => `c${i}: coefficients { term estimate se year grade }`);
  const graphqlResponse = await researcher.raw(
    `{ estimates(runId: "${runId}", first: 1000) { nodes { run { summary { ${aliases.join(" ")} } } } } }`,
  );
  expect(graphqlResponse).toEqual({
    errors: [{ message: expect.stringContaining("500000 values"), extensions: { code: "LIMIT_EXCEEDED" } }],
  });
});

const doublingFragments = Array.from(
  { length: 40 },
  (_, i) => `fragment f${i} on Query { ...f${i + 1} ...f${i + 1} }`,
);

test.each([
  [
    "fragments that double",
    `{ ...f0 } ${doublingFragments.join(" ")} fragment f40 on Query { __typename }`,
    "VALIDATION",
  ],
  ["20,000 fields", `{ ${"__typename ".repeat(20_000)} }`, "PARSE"],
  ["900 repeats of one field", `{ ${"viewer { id } ".repeat(900)} }`, "VALIDATION"],
  ["100,000 nested brackets", `{ run(id: ${"[".repeat(100_000)}) { id } }`, "PARSE"],
])("%s are rejected", async (_, query, stage) => {
  expect(getErrorCodes(await researcher.raw(query))).toEqual([`GRAPHQL_${stage}_FAILED`]);
});

test("a body may hold 1 MiB", async () => {
  const response = await postGraphql(
    JSON.stringify({ query: "{ __typename }", padding: "x".repeat(2 ** 20) }),
  );
  expect([response.status, getErrorCodes((await response.json()) as object)]).toEqual([
    413,
    ["LIMIT_EXCEEDED"],
  ]);
});

test.each([
  ["{", "GRAPHQL_PARSE_FAILED"],
  ["{ nothing }", "GRAPHQL_VALIDATION_FAILED"],
  ["{ ...a } fragment a on Query { ...a }", "GRAPHQL_VALIDATION_FAILED"],
  ["query ($id: ID!) { run(id: $id) { id } }", "INVALID_INPUT"],
  ['{ run(id: "absent") { id } }', "NOT_FOUND"],
  ['{ run(id: "\\u0000") { id } }', "INVALID_INPUT"],
  ['{ runs(after: "absent") { totalCount } }', "INVALID_INPUT"],
  ["{ users { totalCount } }", "FORBIDDEN"],
  [
    `mutation { startRunByName(datasetId: "${district.datasetId}", name: "absent") { id } }`,
    "INVALID_SETTINGS",
  ],
])("%s gives %s", async (query, code) => {
  const { errors } = await researcher.raw(query);
  expect(errors?.map(({ extensions }) => extensions)).toEqual([{ code }]);
});

test.each([
  ["a formula", 'startStudyByName(datasetId: $id, name: "mixed-model", settings: { formula: $text }) { id }'],
  ["a dataset's name", "importDataset(input: { name: $text, files: [] }) { id } cancelJob(id: $id) { id }"],
  ["a user's name", 'addUser(email: "new@example.org", role: TEACHER, teacherId: $id, name: $text) { id }'],
])("a lone surrogate in %s is invalid input", async (_, field) => {
  const variables = { id: district.datasetId, text: "score ~ \ud800" };
  const { errors } = await app.operator.raw(`mutation ($id: ID!, $text: String!) { ${field} }`, variables);
  expect(errors).toMatchObject([
    { message: expect.stringContaining("lone surrogate"), extensions: { code: "INVALID_INPUT" } },
  ]);
});

test("fields that scan the log are priced as scans", async () => {
  const reviewer = await app.signIn({ role: "reviewer" });
  const aliases = Array.from({ length: 300 }, (_, i) => `v${i}: views { totalCount }`);
  const query = `{ estimates(runId: "${runId}", first: 1) { nodes { ${aliases.join(" ")} } } }`;
  expect(getErrorCodes(await reviewer.raw(query))).toEqual(["LIMIT_EXCEEDED"]);
});

test("one user's statements do not queue ahead of another user's", async () => {
  const other = await app.signIn({ role: "reviewer" });
  const aliases = Array.from(
    { length: 60 },
    (_, i) => `t${i}: estimates(runId: "${runId}", filter: { minEstimate: ${-9 - i} }) { totals { count } }`,
  );
  const aggregate = vi.spyOn(app.store.db.estimate, "aggregate");
  const connect = vi.spyOn(ScheduledPool.prototype, "connect");
  const heavyResponse = researcher.request(`{ ${aliases.join(" ")} }`);
  await vi.waitFor(() => expect(aggregate).toHaveBeenCalled(), { timeout: 60_000, interval: 1 });
  const pool = connect.mock.contexts[0] as ScheduledPool;
  const waitingCounts = [pool.waitingCount];
  const timer = setInterval(() => waitingCounts.push(pool.waitingCount), 1);
  await Promise.all([other.request("{ checkpoint { size } }"), heavyResponse]);
  clearInterval(timer);
  vi.restoreAllMocks();
  expect(Math.max(...waitingCounts)).toBeLessThan(6);
});

test("an internal error's message is not exposed", async () => {
  vi.spyOn(app.store.log, "error").mockImplementationOnce(() => {});
  vi.spyOn(app.store.jobs, "waitForJob").mockRejectedValueOnce(new Error("password authentication failed"));
  const { run } = await researcher.request(`{ run(id: "${runId}") { job { id } } }`);
  const { errors } = await researcher.raw(`{ job(id: "${run.job.id}", waitSeconds: 1) { id } }`);
  expect(errors).toMatchObject([
    { message: "Something went wrong on the server.", extensions: { code: "INTERNAL_SERVER_ERROR" } },
  ]);
});

test("a read is logged with its stated purpose, and so is a download", async () => {
  await postGraphql(JSON.stringify({ query: "{ runs { totalCount } }" }), {
    "Chalkline-Purpose": "annual report",
  });
  await (await researcher.fetch(`/downloads/runs/${runId}/estimates.csv?purpose=appeal`)).text();
  expect((await district.listEvents()).slice(-2)).toMatchObject([
    { purpose: "annual report", event: { action: "data.read", fields: ["runs"] } },
    { purpose: "appeal", event: { action: "data.read", wholeRuns: [runId] } },
  ]);
});
