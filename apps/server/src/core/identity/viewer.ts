import type { IncomingMessage } from "node:http";
import type { Role } from "../roles/role-policies.ts";

export type { Role };

/** The authenticated user, as stored when the request arrived. */
export interface Viewer {
  readonly id: string;
  readonly email: string;
  readonly role: Role;
  /** A principal's assigned schools, or all the schools of `districtId`. */
  readonly schoolIds: readonly string[];
  readonly teacherId: string | null;
  readonly districtId: string | null;
}

/** The user of a command on the store's host, who can read the store's keys and so needs no account. */
export const OPERATOR: Viewer = {
  id: "operator",
  email: "operator@localhost",
  role: "admin",
  schoolIds: [],
  teacherId: null,
  districtId: null,
};

const viewers = new WeakMap<IncomingMessage, Viewer>();

export function setViewer(request: IncomingMessage, viewer: Viewer): void {
  viewers.set(request, viewer);
}

/** Null for an anonymous request. */
export function getViewer(request: IncomingMessage): Viewer | null {
  return viewers.get(request) ?? null;
}
