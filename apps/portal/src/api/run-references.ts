import { formatSubjectName } from "@chalkline/reports/wording";
import { graphql, type ResultOf } from "./graphql.ts";

export const RUN_REFERENCE = graphql(`
  query RunReference($id: ID!) {
    run(id: $id) {
      title
      subject
    }
  }
`);

const UUID = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g;

/** Replaces each UUID in a server message: a run's by its name, and any other by its first 8 characters. */
export async function replaceUuids(
  message: string,
  loadRun: (id: string) => Promise<ResultOf<typeof RUN_REFERENCE>["run"]>,
): Promise<string> {
  const ids = new Set(message.match(UUID));
  const runs = new Map(await Promise.all([...ids].map(async (id) => [id, await loadRun(id)] as const)));
  return message.replace(UUID, (id) => {
    const run = runs.get(id);
    const subject = run?.subject ? `: ${formatSubjectName(run.subject).toLowerCase()}` : "";
    return run ? `“${run.title}${subject}”` : `no. ${id.slice(0, 8)}`;
  });
}
