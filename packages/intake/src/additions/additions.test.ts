import type { Panel } from "@chalkline/estimation/internal";
import { describe, expect, test } from "vitest";
import { correctPanel } from "../corrections/correct-panel.ts";
import type { CorrectionInput } from "../corrections/correction.ts";
import { formatCorrectionFileName } from "../corrections/history.ts";
import { extendPanel, readPanel } from "../read-panel.ts";
import { readSetAsideRows, readUsableRows, writeInputFiles } from "../testing/table-files.ts";
import { applyLaterCorrections } from "./later-corrections.ts";

type Files = Parameters<typeof writeInputFiles>[0];

/** Each row is `student year score teacher`, and optionally a test date. */
function formatScores(...rows: string[]) {
  const lines = rows.map((row) => {
    const [student, year, score, teacher, date = ""] = row.split(" ");
    return `${student},${year},${Number(year) - 2020},math,${score},1,${teacher},${date}\n`;
  });
  return `student_id,year,grade,subject,score,school_id,teacher_id,test_date\n${lines.join("")}`;
}

/** Each row is `student year teacher`, and optionally a share. */
function formatRoster(...rows: string[]) {
  const lines = rows.map((row) => {
    const [student, year, teacher, share = ""] = row.split(" ");
    return `${student},${year},math,${teacher},${share}\n`;
  });
  return `student_id,year,subject,teacher_id,share\n${lines.join("")}`;
}

const loadFiles = async (files: Files) => (await readPanel(writeInputFiles(files))).panel;
const addFiles = async (panel: Panel, files: Files, replace = false) =>
  (await extendPanel(panel, writeInputFiles(files), {}, { replace })).panel;
const listScores = (panel: Panel) =>
  readUsableRows(panel).map((row) => `${row.student_id} ${row.year} ${row.score}`);
const listLinks = (panel: Panel) =>
  readUsableRows(panel, panel.roster ? "roster" : "scores")
    .filter((row) => row.teacher_id !== "")
    .map((row) => `${row.student_id} ${row.year} ${row.teacher_id} ${row.share ?? 1}`);
const listReasons = (panel: Panel) => readSetAsideRows(panel).map(({ reason }) => reason);

function applyChanges(panel: Panel, ...changes: Omit<CorrectionInput, "year" | "subject">[]) {
  const corrections = changes.map((change) => ({ ...change, year: 2025, subject: "math" }));
  return correctPanel(panel, corrections, formatCorrectionFileName(2)).panel;
}

const SCORES = ["a 2025 500 t1", "b 2025 510 t1", "c 2025 520 t1", "d 2025 530 t2"];
const LINKS = ["a 2025 t1", "b 2025 t1", "c 2025 t1", "d 2025 t2"];
const CHANGES = [
  { kind: "score", studentId: "a", score: 450 },
  { kind: "remove-link", studentId: "b", teacherId: "t1" },
  { kind: "move-link", studentId: "c", teacherId: "t1", toTeacherId: "t2" },
] as const;

describe.each([
  ["the scores", false, false],
  ["a roster", true, true],
  ["the scores, and later in a roster", false, true],
])("with teachers in %s", (_, hasFirstRoster, hasLaterRoster) => {
  const buildFiles = (hasRoster: boolean, scores: string[], links: string[]) => ({
    scores: formatScores(...scores),
    ...(hasRoster && { roster: formatRoster(...links) }),
  });
  const loadOriginal = () => loadFiles(buildFiles(hasFirstRoster, SCORES, LINKS));
  const cumulative = buildFiles(hasLaterRoster, [...SCORES, "a 2026 600 t2"], [...LINKS, "a 2026 t2"]);
  const EXPECTED_SCORES = ["a 2025 450", "a 2026 600", "b 2025 510", "c 2025 520", "d 2025 530"];
  const EXPECTED_LINKS = ["a 2025 t1 1", "a 2026 t2 1", "c 2025 t2 1", "d 2025 t2 1"];

  test.each([false, true])(
    "corrections hold through cumulative exports, with replace=%s",
    async (replace) => {
      let panel = applyChanges(await loadOriginal(), ...CHANGES);
      for (let version = 0; version < 3; version++) {
        panel = await addFiles(panel, cumulative, replace);
        expect([listScores(panel), listLinks(panel)]).toEqual([EXPECTED_SCORES, EXPECTED_LINKS]);
        expect(new Set(listReasons(panel))).toEqual(new Set(["corrected"]));
      }
    },
  );

  test("an export that has adopted the corrections changes nothing, and an older one cannot undo them", async () => {
    const fixed = buildFiles(
      hasLaterRoster,
      ["a 2025 450 t1", ...(hasFirstRoster ? [] : ["b 2025 510 ", "c 2025 520 t2"])],
      ["a 2025 t1", "c 2025 t2"],
    );
    const panel = await addFiles(
      await addFiles(applyChanges(await loadOriginal(), ...CHANGES), fixed),
      cumulative,
      true,
    );
    expect([listScores(panel), listLinks(panel)]).toEqual([EXPECTED_SCORES, EXPECTED_LINKS]);
  });

  test("replacing a record keeps its corrected field and takes the others", async () => {
    const reissued = buildFiles(
      hasLaterRoster,
      ["a 2025 505 t2", "c 2025 525 t1"],
      ["a 2025 t2", "c 2025 t1"],
    );
    let panel = applyChanges(await loadOriginal(), ...CHANGES);
    for (const replace of [true, false, true]) {
      panel = await addFiles(panel, reissued, replace);
      expect(listScores(panel)).toEqual(["a 2025 450", "b 2025 510", "c 2025 525", "d 2025 530"]);
      expect(listLinks(panel).filter((link) => /^[ac]/.test(link))).toEqual(["a 2025 t2 1", "c 2025 t2 1"]);
    }
  });

  test("an added co-teacher keeps their share", async () => {
    const corrected = applyChanges(await loadOriginal(), ...CHANGES, {
      kind: "add-link",
      studentId: "d",
      teacherId: "t1",
    });
    expect(listLinks(await addFiles(corrected, cumulative))).toEqual([
      ...EXPECTED_LINKS.slice(0, -1),
      "d 2025 t1 0.5",
      "d 2025 t2 0.5",
    ]);
  });

  test("continuing from an earlier version applies the later corrections", async () => {
    const original = await loadOriginal();
    const later = applyChanges(
      await addFiles(original, buildFiles(hasFirstRoster, ["e 2025 400 t1"], ["e 2025 t1"])),
      ...CHANGES,
      { kind: "add-link", studentId: "d", teacherId: "t1" },
      { kind: "score", studentId: "e", score: 410 },
    );
    const content = await extendPanel(original, writeInputFiles(cumulative));
    const { panel, quality } = applyLaterCorrections(content, later, formatCorrectionFileName(4));
    expect(listScores(panel)).toEqual(EXPECTED_SCORES);
    expect(listLinks(panel)).toEqual([...EXPECTED_LINKS.slice(0, -1), "d 2025 t1 0.5", "d 2025 t2 0.5"]);
    expect(quality.warnings).toContainEqual(expect.stringContaining("Could not apply 1 accepted correction"));
  });
});

test("identical records change nothing, whatever the rules did to them", async () => {
  const files = {
    scores: formatScores(...SCORES, "a 2025 490 t1", "b 2025 510 t1", " 2025 1 t1", "e 2025  t1"),
    roster: formatRoster(...LINKS, "a 2025 t2", "b 2025 t1", "c 2025 t1 0.5", "d 2025 t1 0", "e 2025 "),
    teachers: "teacher_id,year,experience\nt1,2025,3\nt2,2025,4\nt2,2025,5\n",
  };
  const panel = await loadFiles(files);
  for (const replace of [false, true])
    expect({ ...(await addFiles(panel, files, replace)), files: panel.files }).toEqual(panel);
});

test("a re-issued roster is rejected with its counts, or replaces those students' links", async () => {
  const panel = await loadFiles({
    scores: formatScores(...SCORES),
    roster: formatRoster(...LINKS, "d 2025 t3"),
  });
  const roster = formatRoster("a 2025 t1", "b 2025 t2", "c 2025 t1 0.5", "d 2025 t2");
  await expect(addFiles(panel, { roster })).rejects.toThrow(
    /roster, 3 added records differ .* share, teacher_id \(first: roster\.csv, line 3; identical: 1\).*--replace/,
  );
  const replaced = await addFiles(panel, { roster }, true);
  expect(listLinks(replaced)).toEqual(["a 2025 t1 1", "b 2025 t2 1", "c 2025 t1 0.5", "d 2025 t2 1"]);
  expect([replaced.ids.teachers, listReasons(replaced)]).toEqual([["t1", "t2"], []]);
});

test("a re-scored file is rejected, or replaces the scores and keeps the columns that it lacks", async () => {
  const panel = await loadFiles({ scores: formatScores(...SCORES) });
  const scores = "student_id,year,grade,subject,score,school_id\na,2025,5,math,480,1\nb,2025,5,math,510,1\n";
  await expect(addFiles(panel, { scores })).rejects.toThrow(/scores, 1 added record differs .* in score /);
  const replaced = await addFiles(panel, { scores }, true);
  expect(listScores(replaced)).toEqual(["a 2025 480", ...listScores(panel).slice(1)]);
  expect([listLinks(replaced), listReasons(replaced)]).toEqual([listLinks(panel), []]);
});

test("a withdrawn score and a changed teacher record are differences too", async () => {
  const panel = await loadFiles({
    scores: formatScores(...SCORES),
    teachers: "teacher_id,year,experience\nt1,2025,3\n",
  });
  const files = {
    scores:
      "student_id,year,grade,subject,score,school_id,valid\na,2025,5,math,500,1,no\nb,2025,5,math,510,1,yes\n",
    teachers: "teacher_id,year,experience\nt1,2025,4\n",
  };
  await expect(addFiles(panel, files)).rejects.toThrow(
    /in valid .* teachers, 1 added record differs .* in experience/,
  );
  const replaced = await addFiles(panel, files, true);
  expect([listReasons(replaced), readUsableRows(replaced, "teachers")[0].experience]).toEqual([
    ["marked invalid"],
    "4",
  ]);
});

test("a score with another test date is a retest, and never displaces a correction", async () => {
  const dated = await loadFiles({
    scores: formatScores("a 2025 500 t1 2025-04-20", "b 2025 510 t1 2025-04-20"),
  });
  const scores = formatScores("a 2025 560 t1 2025-04-10", "b 2025 570 t1 2025-04-10");
  const corrected = applyChanges(dated, CHANGES[0]);
  for (const replace of [false, true]) {
    const panel = await addFiles(await addFiles(corrected, { scores }, replace), { scores }, replace);
    expect(listScores(panel)).toEqual(["a 2025 450", "b 2025 570"]);
    expect(listReasons(panel).sort()).toEqual(["corrected", "retest", "retest"]);
  }
});

test("a score that was corrected to a placeholder's value stays a score", async () => {
  const rows = Array.from({ length: 200 }, (_, index) => `s${index} 2025 ${450 + (index % 100)} t1`);
  const corrected = applyChanges(await loadFiles({ scores: formatScores(...rows, SCORES[0]) }), {
    ...CHANGES[0],
    score: 0,
  });
  expect(listScores(await addFiles(corrected, { scores: formatScores("a 2026 600 t1") }))).toContain(
    "a 2025 0",
  );
});
