import { expect, test } from "vitest";
import { getFieldName, readSettings, parseSettingsSchema } from "./schema.ts";

const settings = parseSettingsSchema(
  JSON.stringify({
    type: "object",
    required: ["subject"],
    properties: {
      subject: { type: "string" },
      grades: { type: "array", items: { type: "integer" }, default: [3, 4, 5] },
      largest: { anyOf: [{ type: "integer" }, { type: "null" }], default: 29 },
      bridge: { type: "boolean", default: false },
      method: { $ref: "#/$defs/Method", default: "reml" },
      tests: { type: "array", items: { type: "object", properties: {} }, default: [] },
    },
    $defs: { Method: { type: "string", enum: ["reml", "ml"] } },
  }),
);

function submitForm(typed: Record<string, string>) {
  const form = new FormData();
  for (const setting of settings) form.set(getFieldName(setting), typed[setting.name] ?? setting.initial);
  return readSettings(settings, form);
}

test("a schema gives a field of the right kind for each setting", () => {
  expect(settings).toMatchObject([
    { name: "subject", kind: "text", required: true },
    { name: "grades", kind: "number", list: true, initial: "3, 4, 5" },
    { name: "largest", kind: "number", nullable: true, required: false },
    { name: "bridge", kind: "boolean", initial: "false" },
    { name: "method", choices: ["reml", "ml"], initial: "reml" },
    { name: "tests", kind: "json", list: false },
  ]);
});

test("untouched fields are left to the server's defaults", () => {
  expect(submitForm({ subject: "math" })).toEqual({ subject: "math" });
});

test("changed fields arrive with their types", () => {
  expect(submitForm({ grades: "6,7 , 8,", largest: "", bridge: "true", tests: '[{"grade":4}]' })).toEqual({
    grades: [6, 7, 8],
    largest: null,
    bridge: true,
    tests: [{ grade: 4 }],
  });
});

test("a mistyped number goes on as text, never as null", () => {
  expect(submitForm({ largest: "2o" })).toEqual({ largest: "2o" });
});
