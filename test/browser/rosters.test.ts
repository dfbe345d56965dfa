import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getCommandOutput } from "../testing/service.ts";
import { fetchPage } from "./testing/crawl.ts";
import { findUsabilityErrors } from "./testing/inspect.ts";
import { startPortal } from "./testing/portal.ts";
import {
  approveRoster,
  downloadTable,
  followLink,
  getButton,
  getCard,
  getLink,
  waitForText,
} from "./testing/steps.ts";

const { origin, folder: directory, open, addUser, chalkline } = await startPortal("serve");
await getCommandOutput(["simulate", "--schools", "2", "--years", "2", "--out", directory]);
await chalkline(
  "import",
  ...["scores", "roster"].flatMap((role) => [`--${role}`, join(directory, `simulated-${role}.csv`)]),
);
const runRosterCommand = async (...args: string[]) =>
  JSON.parse(await chalkline("roster", ...args, "--json"));

test("a teacher edits a roster, the principal resolves and approves it, and an admin closes the window", async () => {
  const admin = await open(await addUser("admin"), "/rosters");
  expect(await findUsabilityErrors(admin)).toEqual([]);
  await followLink(getButton(admin, "Open window"));
  const [{ id: windowId }] = await runRosterCommand("list");
  const links: { studentId: string; teacherId: string; subject: string; share: number }[] = (
    await runRosterCommand("show", windowId, "S1")
  ).filter(({ subject, share }: { subject: string; share: number }) => subject === "math" && share === 1);
  const [removed] = links;
  const added = links.findLast(({ teacherId }) => teacherId !== removed.teacherId)!;
  const namesPath = join(directory, "names.csv");
  await writeFile(namesPath, `student_id,student_name\n${removed.studentId},"Student, Simulated"\n`);
  await admin.getByLabel("File of names").setInputFiles(namesPath);
  await getButton(admin, "Store names").click();
  await waitForText(admin, "Stored 1 name.");
  expect(await findUsabilityErrors(admin)).toEqual([]);

  const teacherSession = await addUser("teacher", "--teacher", removed.teacherId);
  const teacher = await open(teacherSession, "/rosters");
  await followLink(teacher.locator("tbody").getByRole("link"));
  await teacher.getByLabel("Student id").fill(added.studentId);
  await getButton(teacher, "Add student").click();
  await waitForText(teacher, "Over-claimed");
  await teacher.getByLabel(`Share of Student, Simulated (${removed.studentId}) in math`).fill("0");
  await getButton(teacher, "Save and submit").click();
  await waitForText(teacher, "Submitted on");
  expect(await findUsabilityErrors(teacher)).toEqual([]);

  const principalSession = await addUser("principal", "--school", "S1");
  for (const session of [principalSession, teacherSession]) {
    const responses = await Promise.all(
      ["S1", "S2"].map((schoolId) => fetchPage(origin, `/rosters/${windowId}?school=${schoolId}`, session)),
    );
    expect(responses.map(({ status }) => status)).toEqual([200, 404]);
  }

  const principal = await open(principalSession, `/rosters/${windowId}`);
  await getButton(principal, "Approve").click();
  await waitForText(principal, "Over-claimed students: 1");
  expect(await findUsabilityErrors(principal)).toEqual([]);
  await getCard(principal, "Over-claimed students").getByRole("spinbutton").first().fill("0");
  await getButton(principal, "Save shares").click();
  await getCard(principal, "Over-claimed students").waitFor({ state: "detached" });
  await principal.getByLabel(`Teacher of Student, Simulated`).selectOption(added.teacherId);
  await getButton(principal, "Assign").click();
  await principal.getByLabel(`Teacher of Student, Simulated`).waitFor({ state: "detached" });
  await approveRoster(principal);

  expect(await runRosterCommand("status", windowId)).toMatchObject([{ schoolId: "S2" }]);
  const linkFlags = ["--student", added.studentId, "--subject", "math", "--teacher", removed.teacherId];
  await runRosterCommand("set", windowId, "S1", ...linkFlags, "--share", "0.5");
  for (const schoolId of ["S1", "S2"])
    await runRosterCommand("approve", windowId, schoolId, "--allow-unclaimed", "--allow-unsubmitted");
  await admin.reload();
  await followLink(getButton(admin, "Close window"));
  await getLink(admin, /version 2$/).waitFor();
  const changes = await downloadTable(admin, "Changed links");
  expect(changes).toHaveLength(4);
  expect(changes.filter(({ Student }) => Student === removed.studentId)).toMatchObject([
    { Teacher: removed.teacherId, "After, %": "0", "Changed by": "teacher@example.org" },
    { Teacher: added.teacherId, "After, %": "100", "Changed by": "principal@example.org" },
  ]);
  expect(await findUsabilityErrors(admin)).toEqual([]);
  expect(await runRosterCommand("changes", windowId)).toHaveLength(4);
});
