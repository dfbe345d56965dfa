import { loadAllNodes } from "@chalkline/api-client";
import { createCsvResponse } from "../../../components/csv-response.ts";
import { DATASET_COLUMNS, loadDatasetPage } from "../../../datasets/dataset-list.tsx";

export async function GET(): Promise<Response> {
  return createCsvResponse("Datasets", DATASET_COLUMNS, await loadAllNodes(loadDatasetPage));
}
