import { createEstimateRoute } from "../../../estimate/estimate-page.tsx";
import { HowProduced } from "../../../estimate/produced.tsx";

export default createEstimateRoute("", HowProduced);
