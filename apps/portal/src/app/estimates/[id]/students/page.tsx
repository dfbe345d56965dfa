import { createEstimateRoute } from "../../../../estimate/estimate-page.tsx";
import { Students } from "../../../../estimate/students.tsx";

export default createEstimateRoute("/students", Students);
