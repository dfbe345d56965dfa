import { expect, test } from "vitest";
import { serializeError } from "./logger.ts";

test("a logged error keeps its codes and stack frames, but not its message", () => {
  const cause = Object.assign(new TypeError("Key (email)=(admin@example.org)\nalready exists"), {
    code: "23505",
  });
  const logged = JSON.stringify(serializeError(new Error("student 1234567", { cause })));
  expect(logged).not.toMatch(/example\.org|1234567/);
  expect(logged).toMatch(/"TypeError","codes":\["23505"\].*logger\.test\.ts/);
});
