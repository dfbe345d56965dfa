"use server";

import { submitMutation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import type { FormAction } from "../components/action-form.tsx";
import { getIdAndReason } from "../components/form-data.ts";

const HOLD = graphql(`
  mutation Hold($id: ID!, $reason: String!) {
    holdDataset(id: $id, reason: $reason) {
      id
    }
  }
`);

const RELEASE = graphql(`
  mutation Release($id: ID!, $reason: String!) {
    releaseDataset(id: $id, reason: $reason) {
      id
    }
  }
`);

const DESTROY = graphql(`
  mutation Destroy($id: ID!, $reason: String!) {
    destroyDataset(id: $id, reason: $reason, versions: ALL) {
      id
    }
  }
`);

export const holdDataset: FormAction = async (_, form) =>
  submitMutation(HOLD, getIdAndReason(form), () => ({ tone: "good", message: "The hold is in place." }));

export const releaseDataset: FormAction = async (_, form) =>
  submitMutation(RELEASE, getIdAndReason(form), () => ({ tone: "good", message: "The hold was lifted." }));

export const destroyDataset: FormAction = async (_, form) =>
  submitMutation(DESTROY, getIdAndReason(form), () => ({
    tone: "good",
    message: "The student rows of every version were destroyed.",
  }));
