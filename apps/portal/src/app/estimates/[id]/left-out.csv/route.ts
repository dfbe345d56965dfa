import { LEFT_OUT_COLUMNS } from "../../../../estimate/student-data.ts";
import { createStudentCsvRoute } from "../../../../estimate/student-files.ts";

export const GET = createStudentCsvRoute("leftOut", LEFT_OUT_COLUMNS);
