import { createRunListRoute } from "../../../runs/run-list.ts";

export const GET = createRunListRoute("STUDY", "Stored studies");
