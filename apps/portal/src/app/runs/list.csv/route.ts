import { createRunListRoute } from "../../../runs/run-list.ts";

export const GET = createRunListRoute("MODEL", "Model runs");
