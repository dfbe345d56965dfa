/**
 * Every action that a field or download can require. A `scoped` action reaches only what `RowPolicy`
 * allows the viewer. A `global` action reaches the whole store, so a restricted role cannot hold one.
 */
const ACTION_REACH = {
  "viewer:read": "scoped",
  "registry:read": "scoped",
  "credential:own": "scoped",
  "account:manage": "scoped",
  "user:manage": "global",

  "dataset:read": "global",
  "dataset:import": "global",
  "dataset:retain": "global",

  "roster:read": "scoped",
  "roster:edit": "scoped",
  "roster:submit": "scoped",
  "roster:approve": "scoped",
  "roster:manage": "global",

  "run:read": "scoped",
  "run:inspect": "global",
  "run:start": "global",
  "run:replay": "global",
  "run:review": "global",
  "run:publish": "global",

  "estimate:read": "scoped",
  "school:read": "scoped",
  "district:read": "scoped",
  "explanation:read": "scoped",

  "log:read": "global",
  "log:verify": "global",
  "checkpoint:read": "scoped",
  "disclosure:read": "scoped",
  "receipt:export": "scoped",
  "bundle:export": "global",
  "note:read": "global",
  "note:add": "global",

  "correction:request": "scoped",
  "correction:read": "scoped",
  "correction:decide": "global",
} as const satisfies Record<string, "scoped" | "global">;

export type Action = keyof typeof ACTION_REACH;

export type ScopedAction = { [A in Action]: (typeof ACTION_REACH)[A] extends "scoped" ? A : never }[Action];

export const ACTIONS = Object.keys(ACTION_REACH) as readonly Action[];
