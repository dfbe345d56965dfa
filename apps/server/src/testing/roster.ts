import type { TestApp } from "./app.ts";

/** Opens a roster window, and stores the name `Name of ID` for each of `studentIds`. */
export async function openNamedWindow(
  app: TestApp,
  datasetId: string,
  year: number,
  studentIds: readonly string[],
) {
  const { window } = await app.operator.request(
    `mutation { window: openRosterWindow(datasetId: "${datasetId}", year: ${year}) { id } }`,
  );
  const lines = ["student_id,student_name", ...studentIds.map((id) => `${id},Name of ${id}`)];
  const upload = await app.store.uploads.save("names.csv", [Buffer.from(lines.join("\n"))]);
  await app.operator.request(
    `mutation { importStudentNames(windowId: "${window.id}", uploadId: "${upload.id}") }`,
  );
  return window.id as string;
}
