export const FILE_ROLES = ["scores", "roster", "teachers", "schools", "ratings"] as const;
export type FileRole = (typeof FILE_ROLES)[number];

/** The OneRoster files that are joined into a roster. */
export type OneRosterRole = "enrollments" | "classes" | "courses" | "sessions" | "users";
export type TableRole = FileRole | OneRosterRole;

const FIELDS_BY_KIND = {
  id: "student_id teacher_id school_id class_id district_id principal_id unit_id user_id local_id session_id course_sourced_id org_sourced_id",
  year: "year",
  grade: "grade",
  subject: "subject",
  term: "term",
  number: "",
  measure: "score estimate multi_year_estimate",
  amount: "csem experience district_experience school_experience se students multi_year_se",
  share: "share",
  percentile: "percentile",
  flag: "ell iep tenured is_primary instructor_enrollment_status",
  lunch: "frl",
  gender: "gender",
  category: "test_name achievement_level ethnicity parent_education",
  name: "teacher_name teacher_first_name teacher_last_name school_name district_name role title subjects subject_codes catalog_code sessions user_ids",
  date: "test_date begin_date end_date",
  validity: "valid",
  any: "",
};

export type FieldKind = keyof typeof FIELDS_BY_KIND;

const KINDS = new Map(
  Object.entries(FIELDS_BY_KIND).flatMap(([kind, fields]) =>
    fields.split(" ").map((field) => [field, kind as FieldKind] as const),
  ),
);

/** A column kept on request is of kind `any`: numbers, a flag or categories, as its cells show. */
export function getFieldKind(field: string): FieldKind {
  return KINDS.get(field) ?? "any";
}

export interface RoleFields {
  readonly required: readonly string[];
  readonly optional: readonly string[];
}

function defineFields(required: string, optional: string): RoleFields {
  return { required: required.split(" "), optional: optional.split(" ") };
}

const TEACHER_NAMES = "teacher_name teacher_first_name teacher_last_name";

export const ROLE_FIELDS: Readonly<Record<TableRole, RoleFields>> = {
  scores: defineFields(
    "student_id year grade subject score school_id",
    `teacher_id class_id district_id district_name school_name ${TEACHER_NAMES} csem test_date term test_name achievement_level gender ethnicity frl ell iep parent_education valid`,
  ),
  roster: defineFields(
    "student_id year subject teacher_id",
    `class_id share district_id ${TEACHER_NAMES} valid instructor_enrollment_status`,
  ),
  teachers: defineFields(
    "teacher_id year",
    `${TEACHER_NAMES} district_id experience district_experience school_experience tenured`,
  ),
  schools: defineFields("school_id year", "school_name district_id principal_id"),
  ratings: defineFields(
    "unit_id subject year estimate",
    "district_id grade se students percentile multi_year_estimate multi_year_se",
  ),
  enrollments: defineFields("class_id user_id role", "begin_date end_date is_primary valid"),
  classes: defineFields("class_id title", "subjects subject_codes course_sourced_id sessions valid"),
  courses: defineFields("course_sourced_id title", "subjects subject_codes catalog_code org_sourced_id"),
  users: defineFields("user_id teacher_last_name", "teacher_first_name local_id user_ids"),
  sessions: defineFields("session_id begin_date end_date", "year"),
};

/** Headers of a teacher file that are kept without being asked for, in their simplified form. */
export const CREDENTIAL_HEADER =
  /degree|master|doctor|advanced|certif|licen[sc]|credential|endorse|nbpts|nbct|praxis|selectiv|pathway|^(?:ma|phd|tfa)$/;

/** Headers of a score file that are kept without being asked for, for the setting `enrolmentColumns`. */
export const ENROLMENT_HEADER = /^(?:school|district|state)enroll?mentstatus$/;

/** Such columns hold or may hold a student's name, and are never kept or shown. */
export function isStudentNameHeader(header: string): boolean {
  return /name|^(?:student|pupil|child|first|last)$/i.test(header) && !NON_STUDENT_NAME_HEADER.test(header);
}

const NON_STUDENT_NAME_HEADER =
  /school|district|teacher|instructor|^term|assessment|course|class|test|subject|program/i;
