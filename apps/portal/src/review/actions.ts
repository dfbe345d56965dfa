"use server";

import { formatList, formatPlural } from "@chalkline/reports/format";
import { submitMutation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import type { FormAction } from "../components/action-form.tsx";
import { getFieldList, getFieldText, getFieldTexts, getIdAndReason } from "../components/form-data.ts";

const VERIFY = graphql(`
  mutation VerifyAudit($checkpoint: String) {
    verifyAudit(checkpoint: $checkpoint) {
      intact
      problem
      checkpoint {
        size
      }
      entries
      datasets
      runs
    }
  }
`);

export const verifyAudit: FormAction = async (_, form) => {
  const file = form.get("checkpointFile");
  const savedCheckpoint =
    file instanceof File && file.size > 0 ? await file.text() : getFieldText(form, "checkpoint");
  return submitMutation(
    VERIFY,
    { checkpoint: savedCheckpoint || null },
    ({ verifyAudit: { intact, problem, checkpoint, entries, datasets, runs } }) => {
      if (!intact) return { tone: "problem", message: `Something was altered. ${problem}` };
      const checked = [
        formatPlural(entries, "log entry", "log entries"),
        formatPlural(datasets, "dataset"),
        formatPlural(runs, "run"),
      ];
      const match = checkpoint
        ? ` Your checkpoint of ${formatPlural(checkpoint.size, "entry", "entries")} matches.`
        : "";
      return { tone: "good", message: `Intact: ${formatList(checked)} are as they were recorded.${match}` };
    },
  );
};

const REPLAY = graphql(`
  mutation ReplayRun($id: ID!) {
    replayRun(id: $id) {
      matches
      message
      recomputedDigest
    }
  }
`);

export const replayRun: FormAction = async (_, form) =>
  submitMutation(
    REPLAY,
    { id: getFieldText(form, "id") },
    ({ replayRun: { matches, message, recomputedDigest } }) => ({
      tone: matches ? "good" : "problem",
      message,
      detail: recomputedDigest,
    }),
  );

const ADD_NOTE = graphql(`
  mutation AddNote($text: String!, $runId: ID, $estimateId: ID) {
    addNote(text: $text, runId: $runId, estimateId: $estimateId) {
      id
    }
  }
`);

export const addNote: FormAction = async (_, form) =>
  submitMutation(
    ADD_NOTE,
    {
      text: getFieldText(form, "text"),
      runId: getFieldText(form, "runId") || null,
      estimateId: getFieldText(form, "estimateId") || null,
    },
    () => ({ tone: "good", message: "The note was added." }),
  );

const SIGN_OFF = graphql(`
  mutation SignOff($id: ID!, $text: String) {
    signOffRun(id: $id, text: $text) {
      id
    }
  }
`);

export const signOff: FormAction = async (_, form) =>
  submitMutation(SIGN_OFF, { id: getFieldText(form, "id"), text: getFieldText(form, "text") }, () => ({
    tone: "good",
    message: "You have signed off this run.",
  }));

const PUBLISH = graphql(`
  mutation PublishRun($id: ID!, $supersedes: [ID!]) {
    publishRun(id: $id, supersedes: $supersedes) {
      id
    }
  }
`);

/** One at a time, stopping at the first that is rejected. */
export const publishRuns: FormAction = async (_, form) => {
  const published = { tone: "good", message: "Published." } as const;
  for (const id of getFieldList(form, "ids")) {
    const outcome = await submitMutation(
      PUBLISH,
      { id, supersedes: getFieldTexts(form, "supersedes") },
      () => published,
    );
    if (outcome !== published) return outcome;
  }
  return published;
};

const WITHDRAW = graphql(`
  mutation WithdrawRun($id: ID!, $reason: String!) {
    withdrawRun(id: $id, reason: $reason) {
      id
    }
  }
`);

export const withdrawRun: FormAction = async (_, form) =>
  submitMutation(WITHDRAW, getIdAndReason(form), () => ({ tone: "good", message: "Withdrawn." }));

const REQUIRE_SIGN_OFF = graphql(`
  mutation RequireSignOff($required: Boolean!) {
    requireSignOff(required: $required)
  }
`);

export const requireSignOff: FormAction = async (_, form) =>
  submitMutation(REQUIRE_SIGN_OFF, { required: getFieldText(form, "required") === "true" }, () => ({
    tone: "good",
    message: "The rule was changed, and the change is in the log.",
  }));
