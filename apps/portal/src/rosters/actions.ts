"use server";

import { formatPlural } from "@chalkline/reports/format";
import { submitMutation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import type { ActionResult, FormAction } from "../components/action-form.tsx";
import { getFieldText } from "../components/form-data.ts";
import { buildPath, buildQueryString } from "../text/url.ts";
import { type LinkKey, readChangedLinks } from "./share-fields.ts";

function readSchoolAddress(form: FormData): { windowId: string; schoolId: string } {
  return { windowId: getFieldText(form, "windowId"), schoolId: getFieldText(form, "schoolId") };
}

const OPEN = graphql(`
  mutation OpenRosterWindow($datasetId: ID!, $year: Int) {
    openRosterWindow(datasetId: $datasetId, year: $year) {
      id
    }
  }
`);

export const openWindow: FormAction = async (_, form) =>
  submitMutation(
    OPEN,
    { datasetId: getFieldText(form, "datasetId"), year: Number(getFieldText(form, "year")) || null },
    ({ openRosterWindow: { id } }) => ({ tone: "good", message: "Opened.", next: buildPath`/rosters/${id}` }),
  );

const IMPORT_NAMES = graphql(`
  mutation ImportStudentNames($windowId: ID!, $uploadId: ID!) {
    importStudentNames(windowId: $windowId, uploadId: $uploadId)
  }
`);

export async function importNames(windowId: string, uploadId: string): Promise<ActionResult> {
  return submitMutation(IMPORT_NAMES, { windowId, uploadId }, ({ importStudentNames }) => ({
    tone: "good",
    message: `Stored ${formatPlural(importStudentNames, "name")}.`,
  }));
}

const SET_LINKS = graphql(`
  mutation SetRosterLinks($windowId: ID!, $schoolId: ID!, $links: [RosterLinkInput!]!) {
    setRosterLinks(windowId: $windowId, schoolId: $schoolId, links: $links) {
      schoolId
    }
  }
`);

async function saveLinks(form: FormData, links: (LinkKey & { share: number })[]): Promise<ActionResult> {
  if (links.length === 0) return { tone: "neutral", message: "No share was changed." };
  return submitMutation(SET_LINKS, { ...readSchoolAddress(form), links }, () => ({
    tone: "good",
    message: `Saved ${formatPlural(links.length, "change")}.`,
  }));
}

export const saveShares: FormAction = async (_, form) => saveLinks(form, readChangedLinks(form));

export const addLink: FormAction = async (_, form) =>
  saveLinks(form, [
    {
      studentId: getFieldText(form, "studentId"),
      subject: getFieldText(form, "subject"),
      teacherId: getFieldText(form, "teacherId"),
      share: Number(getFieldText(form, "percent")) / 100,
    },
  ]);

const SUBMIT = graphql(`
  mutation SubmitRoster($windowId: ID!, $schoolId: ID!) {
    submitRoster(windowId: $windowId, schoolId: $schoolId) {
      schoolId
    }
  }
`);

/** Saves the form's changed shares first, so that what is submitted is what the teacher sees. */
export const submitRoster: FormAction = async (_, form) => {
  const saved = await saveLinks(form, readChangedLinks(form));
  if (saved.tone === "problem") return saved;
  return submitMutation(SUBMIT, readSchoolAddress(form), () => ({
    tone: "good",
    message: "Saved and submitted.",
  }));
};

const APPROVE = graphql(`
  mutation ApproveRoster(
    $windowId: ID!
    $schoolId: ID!
    $allowUnclaimed: Boolean!
    $allowUnsubmitted: Boolean!
  ) {
    approveRoster(
      windowId: $windowId
      schoolId: $schoolId
      allowUnclaimed: $allowUnclaimed
      allowUnsubmitted: $allowUnsubmitted
    ) {
      schoolId
    }
  }
`);

export const approveRoster: FormAction = async (_, form) =>
  submitMutation(
    APPROVE,
    {
      ...readSchoolAddress(form),
      allowUnclaimed: form.has("allowUnclaimed"),
      allowUnsubmitted: form.has("allowUnsubmitted"),
    },
    () => ({ tone: "good", message: "Approved." }),
  );

const CLOSE = graphql(`
  mutation CloseRosterWindow($id: ID!, $allowOutstanding: Boolean!) {
    closeRosterWindow(id: $id, allowOutstanding: $allowOutstanding) {
      id
    }
  }
`);

export const closeWindow: FormAction = async (_, form) => {
  const id = getFieldText(form, "id");
  return submitMutation(
    CLOSE,
    { id, allowOutstanding: form.has("allowOutstanding") },
    ({ closeRosterWindow: job }) => ({
      tone: "good",
      message: "Closing.",
      next: buildPath`/rosters/${id}` + buildQueryString({ job: job.id }),
    }),
  );
};
