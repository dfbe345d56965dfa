import { SchoolPercentiles } from "../../../../school/percentiles.tsx";
import { createSchoolRoute } from "../../../../school/school-page.tsx";

export default createSchoolRoute("/percentiles", SchoolPercentiles);
