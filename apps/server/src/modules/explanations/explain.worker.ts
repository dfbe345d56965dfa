import { RowPolicy } from "../../core/access/row-policy.ts";
import { Cache } from "../../platform/cache/cache.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { DatasetExplainer } from "./dataset-explainer.ts";
import type { ExplanationRequest } from "./messages.ts";
import { buildExplanationView, type ExplanationView } from "./view.ts";

let loadedExplainer: DatasetExplainer | undefined;

/** A request asks for a summary and then for its pages. */
const views = new Cache<ExplanationView>({ maxEntries: 16 });

serveTask(async ({ task, ...address }: ExplanationRequest) => {
  const explainer = (loadedExplainer ??= await DatasetExplainer.load(address));
  if (!task) return null;
  const { fileName, key, viewer, pseudonymKey, query } = task;
  if (query.kind === "whole") return explainer.explain(fileName, key);
  const { summary, students } = await views.getOrLoad(JSON.stringify([fileName, key, viewer]), async () =>
    buildExplanationView(await explainer.explain(fileName, key), new RowPolicy(viewer, pseudonymKey)),
  );
  return query.kind === "summary" ? summary : students[query.list].slice(query.skip, query.skip + query.take);
});
