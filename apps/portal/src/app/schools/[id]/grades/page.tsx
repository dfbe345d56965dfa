import { SchoolGrades } from "../../../../school/grades.tsx";
import { createSchoolRoute } from "../../../../school/school-page.tsx";

export default createSchoolRoute("/grades", SchoolGrades);
