import { MODELS } from "@chalkline/estimation/internal";
import * as fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { corruptBytes, VERIFICATION_ERROR } from "../testing/corruption.ts";
import { createLoggedRun } from "../testing/logged-run.ts";
import { createSigner } from "../testing/signer.ts";
import { verifyBundle } from "./verify-bundle.ts";

const { panel, parts, signer, bundle } = createLoggedRun("teacher-hlm");
const validBundle = bundle();

function raiseScores(points: number) {
  const { scores } = parts.panel;
  const score = scores.score.map((value, row) => (scores.student[row] % 7 === 0 ? value + points : value));
  return { ...parts.panel, scores: { ...scores, score } };
}

it.each(MODELS.map(({ name }) => name))("recomputes %s from pseudonyms", (model) => {
  const logged = createLoggedRun(model);
  const { fitted, keyFingerprint } = verifyBundle(logged.bundle());
  expect(fitted.run.result.estimates.map((row) => row.estimate)).toEqual(
    logged.run.result.estimates.map((row) => row.estimate),
  );
  expect(keyFingerprint).toBe(logged.signer.verifier.fingerprint);
});

it("is a zip file that holds no person's id or name", () => {
  const files = unzipSync(validBundle);
  expect(Buffer.from(files["report.txt"]).toString()).toContain(signer.verifier.fingerprint);
  const allBytes = Buffer.concat(Object.values(files));
  const { students, teachers, classes } = panel.ids;
  for (const secret of [...students.slice(0, 50), ...teachers, ...classes]) {
    expect(allBytes.includes(JSON.stringify(secret)), secret).toBe(false);
  }
  expect(allBytes.includes(panel.teacherNames[0]!)).toBe(false);
});

it("is held to a key or a fingerprint that the reviewer brings", () => {
  expect(verifyBundle(validBundle, { key: signer.verifier.toString() }).run.runId).toBe("run");
  expect(verifyBundle(validBundle, { key: signer.verifier.fingerprint }).run.runId).toBe("run");
  expect(() => verifyBundle(validBundle, { key: createSigner().verifier.toString() })).toThrow(
    /not the key you gave/,
  );
});

describe("a changed file", () => {
  const sealStart = validBundle.lastIndexOf("PK\x05\x06");

  it("is refused whichever byte of its seal is flipped", () => {
    for (let at = sealStart; at < validBundle.length; at++) {
      const changed = Buffer.from(validBundle);
      changed[at] ^= 1 << (at % 8);
      expect(() => verifyBundle(changed), `byte ${at}`).toThrow(VERIFICATION_ERROR);
    }
  });

  it("is refused after any damage", async () => {
    await fc.assert(
      fc.property(fc.oneof(corruptBytes(validBundle), corruptBytes(validBundle, sealStart)), (changed) => {
        expect(() => verifyBundle(changed)).toThrow(VERIFICATION_ERROR);
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  it("is refused with a byte added, or packed again", () => {
    expect(() => verifyBundle(Buffer.concat([validBundle, Buffer.from(" ")]))).toThrow(/seal was altered/);
    expect(() => verifyBundle(Buffer.from(zipSync(unzipSync(validBundle))))).toThrow(/no seal/);
  });
});

describe("a forgery by the holder of the key", () => {
  it("cannot change an estimate, a setting or the lineage", () => {
    const [first, ...others] = parts.result.estimates;
    const result = { ...parts.result, estimates: [{ ...first, estimate: 1 }, ...others] };
    expect(() => verifyBundle(bundle({ result }))).toThrow(/results.json is not what the log records/);
    expect(() => verifyBundle(bundle({ settings: { subject: "reading" } }))).toThrow(/settings.json is not/);
    expect(() => verifyBundle(bundle({ modelSteps: [] }))).toThrow(/lineage.json is not/);
  });

  it("cannot write another report", () => {
    const report = Buffer.from("All is well.");
    expect(() => verifyBundle(bundle({}, { "report.txt": report }))).toThrow(/report.txt does not say/);
  });

  it("cannot change the scores", () => {
    expect(() => verifyBundle(bundle({ panel: raiseScores(5) }))).toThrow(
      /inputs do not give its results. The largest difference is/,
    );
  });
});

it("says so when another engine gives other results", () => {
  const older = createLoggedRun("teacher-hlm", "0.0.1");
  expect(verifyBundle(older.bundle()).run.engineVersion).toBe("0.0.1");
  expect(() => verifyBundle(older.bundle({ panel: raiseScores(5) }))).toThrow(
    /intact, but engine .* 0\.0\.1/,
  );
});

it("accepts rounding error in the refit, and reports it", () => {
  expect(verifyBundle(validBundle).difference).toBeNull();
  const { difference } = verifyBundle(bundle({ panel: raiseScores(1e-10) }));
  expect(difference?.largest?.size).toBeGreaterThan(0);
});
