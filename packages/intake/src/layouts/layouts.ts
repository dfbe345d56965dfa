import { normaliseIdentifier } from "../cells/cell.ts";
import { FLAGS } from "../cells/labels.ts";
import type { FileRole, TableRole } from "../fields/fields.ts";
import type { Mapping } from "./mapping.ts";

export const LAYOUT_NAMES = [
  "chalkline",
  "sgp-long",
  "sgp-wide",
  "sdp",
  "map",
  "i-ready",
  "oneroster",
  "mapped",
] as const;
export type LayoutName = (typeof LAYOUT_NAMES)[number];

/** The headers under which each field may stand, best first. A field's own name always serves as well, and comes first unless listed. */
export type Headers = Readonly<Record<string, readonly string[]>>;

export interface Repeat {
  readonly headers: Headers;
  readonly constants: Readonly<Record<string, string>>;
}

export interface Layout {
  readonly name: LayoutName;
  readonly inputRoles: readonly FileRole[];
  /** The role of the table, for a OneRoster file that must be joined with others to form a roster. */
  readonly readAs?: TableRole;
  /** A header without which a file does not have this layout. */
  readonly signature?: string;
  readonly headers: Headers;
  readonly recodes?: Mapping["recodes"];
  /** For a layout with several records on a row, from the simplified headers of a file. */
  readonly repeats?: (headers: readonly string[]) => Repeat[];
}

/** Headers that serve in every layout. */
export const COMMON_ALIASES: Headers = {
  term: ["test_term", "test_window", "testing_window", "season", "term_name"],
  achievement_level: ["proficiency_level", "performance_level"],
  test_name: ["assessment_name", "assessment", "assessment_type"],
};

const SGP_HEADERS: Headers = {
  valid: ["VALID_CASE"],
  student_id: ["ID"],
  subject: ["CONTENT_AREA"],
  score: ["SCALE_SCORE"],
  csem: ["SCALE_SCORE_CSEM"],
  test_date: ["DATE"],
  school_id: ["SCHOOL_NUMBER"],
  district_id: ["DISTRICT_NUMBER"],
  frl: ["FREE_REDUCED_LUNCH_STATUS"],
  ell: ["ELL_STATUS"],
  iep: ["IEP_STATUS"],
  teacher_id: ["INSTRUCTOR_NUMBER"],
  teacher_name: ["INSTRUCTOR_NAME"],
  teacher_first_name: ["INSTRUCTOR_FIRST_NAME"],
  teacher_last_name: ["INSTRUCTOR_LAST_NAME"],
  share: ["INSTRUCTOR_WEIGHT"],
};

/** `SS_2021`, `GRADE_2021` and any other field that has a column for each year. */
function findYearRepeats(headers: readonly string[]): Repeat[] {
  const years = headers.flatMap((header) => /^(?:ss|scalescore)(\d{4}|\d{6}|\d{8})$/.exec(header)?.[1] ?? []);
  const stems = { ...SGP_HEADERS, score: ["SS", "SCALE_SCORE"], csem: ["CSEM", "SS_CSEM"], grade: ["GRADE"] };
  return years.map((year) => ({
    constants: { year },
    headers: Object.fromEntries(
      Object.entries(stems).map(([field, names]) => [
        field,
        [...names, field].map((name) => `${name}_${year}`),
      ]),
    ),
  }));
}

function findSubjectRepeats(headers: readonly string[]): Repeat[] {
  const repeats = ["math", "ela"].map((subject) => ({
    constants: { subject },
    headers: {
      score: [`std_scaled_score_${subject}`, `scaled_score_${subject}`],
      teacher_id: [`tid_${subject}`],
      class_id: [`cid_${subject}`],
    },
  }));
  const hasColumns = (repeat: Repeat): boolean =>
    Object.values(repeat.headers).some((names) =>
      names.some((name) => headers.includes(normaliseIdentifier(name))),
    );
  return repeats.filter(hasColumns);
}

/** A file has the layout that accounts for most of its headers; of equals, the first. */
export const LAYOUTS: readonly Layout[] = [
  { name: "chalkline", inputRoles: ["scores", "roster", "teachers", "schools", "ratings"], headers: {} },
  { name: "sgp-long", inputRoles: ["scores", "roster", "teachers", "schools"], headers: SGP_HEADERS },
  { name: "sgp-wide", inputRoles: ["scores"], headers: SGP_HEADERS, repeats: findYearRepeats },
  {
    name: "sdp",
    inputRoles: ["scores"],
    headers: {
      student_id: ["sid"],
      year: ["school_year"],
      grade: ["grade_level"],
      school_id: ["school_code"],
      gender: ["s_male"],
      ethnicity: ["s_race_ethnicity"],
      frl: ["s_frpl"],
      iep: ["s_iep"],
      ell: ["s_ell"],
    },
    // F is female, and false, either way.
    recodes: [
      ...[...FLAGS].map(([from, isMale]) => ({ field: "gender", from, to: isMale === "yes" ? "M" : "F" })),
      { field: "frl", from: "2", to: "1" },
    ],
    repeats: findSubjectRepeats,
  },
  {
    name: "map",
    inputRoles: ["scores"],
    signature: "TestStartDate",
    headers: {
      year: ["TermName"],
      // Reading and Language Usage are two courses of the subject Language Arts.
      subject: ["Course", "MeasurementScale", "subject", "Discipline"],
      score: ["TestRITScore"],
      csem: ["TestStandardError"],
      test_date: ["TestStartDate"],
      school_id: ["School_StateID", "SchoolName"],
    },
  },
  {
    name: "i-ready",
    inputRoles: ["scores"],
    signature: "Overall Scale Score",
    headers: {
      year: ["Academic Year"],
      grade: ["Student Grade"],
      score: ["Overall Scale Score"],
      test_date: ["Completion Date"],
      school_id: ["School"],
    },
  },
  {
    name: "oneroster",
    inputRoles: ["roster"],
    readAs: "enrollments",
    headers: {
      class_id: ["classSourcedId"],
      user_id: ["userSourcedId"],
      is_primary: ["primary"],
      valid: ["status"],
    },
  },
  {
    name: "oneroster",
    inputRoles: ["roster"],
    readAs: "classes",
    headers: { class_id: ["sourcedId"], sessions: ["termSourcedIds"], valid: ["status"] },
  },
  {
    name: "oneroster",
    inputRoles: ["roster"],
    readAs: "courses",
    headers: { course_sourced_id: ["sourcedId"], catalog_code: ["courseCode"] },
  },
  {
    name: "oneroster",
    inputRoles: ["roster"],
    readAs: "sessions",
    headers: { session_id: ["sourcedId"], begin_date: ["startDate"], year: ["schoolYear"] },
  },
  {
    name: "oneroster",
    inputRoles: ["roster"],
    readAs: "users",
    headers: {
      user_id: ["sourcedId"],
      local_id: ["identifier"],
      teacher_first_name: ["givenName"],
      teacher_last_name: ["familyName"],
    },
  },
];
