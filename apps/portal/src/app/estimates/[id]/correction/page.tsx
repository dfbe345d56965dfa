import { RequestCorrection } from "../../../../estimate/request-correction.tsx";
import { createEstimateRoute } from "../../../../estimate/estimate-page.tsx";

export default createEstimateRoute("/correction", RequestCorrection);
