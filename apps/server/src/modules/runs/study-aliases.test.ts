import { simulateDistrict } from "@chalkline/estimation/internal";
import { expect, test } from "vitest";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import { buildAliasTable, resolveAliases, replaceIdsWithAliases, stripAliases } from "./study-aliases.ts";

const { panel } = simulateDistrict({ schools: 2, years: 2 });
const { teachers, students } = replaceIdsWithAliases(panel).ids;
const key = Buffer.alloc(32, 1);
const result = {
  terms: [{ term: "intercept" }, ...teachers.map((alias) => ({ term: `teacher_id${alias}` }))],
  note: `${students[3]} moved`,
  years: [2026, 2025],
};
const aliasTable = buildAliasTable(JSON.stringify(result), panel, key);
const studentPseudonym = computePseudonym(key, "student", panel.ids.students[3]);

test("aliases sort as the codes do, so a study orders its levels as it would the ids", () => {
  expect(teachers.toSorted()).toEqual(teachers);
});

test("those who see names get teachers' ids in the study's order, and students' pseudonyms", () => {
  expect(resolveAliases(result, aliasTable, true)).toEqual({
    terms: [{ term: "intercept" }, ...panel.ids.teachers.map((id) => ({ term: `teacher_id${id}` }))],
    note: `${studentPseudonym} moved`,
    years: [2026, 2025],
  });
  expect(JSON.stringify(aliasTable)).not.toContain(panel.ids.students[3]);
});

test("a researcher gets pseudonyms in their own order, and other lists as they were", () => {
  const pseudonyms = panel.ids.teachers.map((id) => computePseudonym(key, "teacher", id)).sort();
  expect(resolveAliases(result, aliasTable, false)).toEqual({
    terms: [{ term: "intercept" }, ...pseudonyms.map((pseudonym) => ({ term: `teacher_id${pseudonym}` }))],
    note: `${studentPseudonym} moved`,
    years: [2026, 2025],
  });
});

test("an error names no unit", () => {
  expect(stripAliases(`${teachers[2]} has one row`)).toBe("(a teacher) has one row");
});
