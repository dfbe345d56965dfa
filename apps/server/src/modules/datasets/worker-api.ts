// The exports that other modules' workers use. Nothing here may load GraphQL or the database client.
export { loadPanel, type PanelFileAddress } from "./panel-file.ts";
export { prepareDataset, type PreparedDataset } from "./prepare.ts";
