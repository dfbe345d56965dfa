import assert from "node:assert";
import { graphql, loadAllNodes } from "@chalkline/api-client";
import { ChalklineError } from "@chalkline/estimation/internal";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import { formatEnumValue } from "../store/enum-values.ts";
import type { ReportFlags } from "../store/options.ts";
import { printRows } from "./print-rows.ts";

export interface LinkFlags extends ReportFlags {
  readonly student: string;
  readonly subject: string;
  readonly teacher: string;
  readonly share: string;
}

export interface ApproveFlags extends ReportFlags {
  readonly allowUnclaimed?: boolean;
  readonly allowUnsubmitted?: boolean;
}

const OUTSTANDING = graphql(`
  query OutstandingRosters($id: ID!, $after: String) {
    rosterWindow(id: $id) {
      schools(first: 100, after: $after, outstanding: true) {
        pageInfo {
          hasNextPage
          endCursor
        }
        nodes {
          schoolId
          name
          teachers {
            teacherId
            submittedAt
          }
        }
      }
    }
  }
`);

export async function listOutstanding(id: string, flags: ReportFlags): Promise<void> {
  const schools = await withStoreClient(flags, (client) =>
    loadAllNodes(async (after) => {
      const { rosterWindow } = await executeOperation(client, OUTSTANDING, { id, after });
      assert(rosterWindow, `Roster window ${id} does not exist`);
      return rosterWindow.schools;
    }),
  );
  const rows = schools.map(({ teachers, ...school }) => ({
    ...school,
    unsubmittedTeacherIds: teachers.flatMap(({ teacherId, submittedAt }) => (submittedAt ? [] : teacherId)),
  }));
  if (flags.json) return printJson(rows);
  printRows(
    "Outstanding schools",
    rows.map((row) => ({ ...row, unsubmittedTeacherIds: row.unsubmittedTeacherIds.join(", ") })),
    flags,
  );
}

const STUDENTS = graphql(`
  query RosterStudents($windowId: ID!, $schoolId: ID!) {
    rosterSchool(windowId: $windowId, schoolId: $schoolId) {
      students {
        studentId
        name
        subject
        status
        links {
          teacherId
          share
        }
      }
    }
  }
`);

export async function showSchool(windowId: string, schoolId: string, flags: ReportFlags): Promise<void> {
  const { rosterSchool } = await withStoreClient(flags, (client) =>
    executeOperation(client, STUDENTS, { windowId, schoolId }),
  );
  assert(rosterSchool, `School ${schoolId} does not exist`);
  const rows = rosterSchool.students.flatMap(({ links, status, ...student }) =>
    (links.length > 0 ? links : [{ teacherId: null, share: 0 }]).map((link) => ({
      ...student,
      status: formatEnumValue(status),
      ...link,
    })),
  );
  printRows("Links", rows, flags);
}

const SET_LINKS = graphql(`
  mutation SetRosterLinks($windowId: ID!, $schoolId: ID!, $links: [RosterLinkInput!]!) {
    setRosterLinks(windowId: $windowId, schoolId: $schoolId, links: $links) {
      schoolId
    }
  }
`);

export async function setLink(windowId: string, schoolId: string, flags: LinkFlags): Promise<void> {
  if (!/^\d*\.?\d+$/.test(flags.share))
    throw new ChalklineError("INVALID_INPUT", `--share must be a number from 0 to 1, not "${flags.share}".`);
  const link = {
    studentId: flags.student,
    subject: flags.subject,
    teacherId: flags.teacher,
    share: Number(flags.share),
  };
  await withStoreClient(flags, (client) =>
    executeOperation(client, SET_LINKS, { windowId, schoolId, links: [link] }),
  );
  if (flags.json) return printJson(link);
  console.log("Saved. The school needs approval for it to apply.");
}

const APPROVE = graphql(`
  mutation ApproveRoster(
    $windowId: ID!
    $schoolId: ID!
    $allowUnclaimed: Boolean!
    $allowUnsubmitted: Boolean!
  ) {
    school: approveRoster(
      windowId: $windowId
      schoolId: $schoolId
      allowUnclaimed: $allowUnclaimed
      allowUnsubmitted: $allowUnsubmitted
    ) {
      schoolId
      approvedAt
    }
  }
`);

export async function approveSchool(windowId: string, schoolId: string, flags: ApproveFlags): Promise<void> {
  const { allowUnclaimed = false, allowUnsubmitted = false } = flags;
  const { school } = await withStoreClient(flags, (client) =>
    executeOperation(client, APPROVE, { windowId, schoolId, allowUnclaimed, allowUnsubmitted }),
  );
  if (flags.json) return printJson(school);
  console.log("Approved.");
}
