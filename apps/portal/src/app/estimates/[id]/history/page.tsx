import { createEstimateRoute } from "../../../../estimate/estimate-page.tsx";
import { EstimateHistory } from "../../../../estimate/history.tsx";

export default createEstimateRoute("/history", EstimateHistory);
