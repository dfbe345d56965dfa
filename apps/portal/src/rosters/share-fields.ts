export interface LinkKey {
  readonly studentId: string;
  readonly subject: string;
  readonly teacherId: string;
}

const SHARE_PREFIX = "share:";
const ASSIGNMENT_PREFIX = "teacher:";

const encodeParts = (...parts: (string | number)[]): string => encodeURIComponent(JSON.stringify(parts));

/** A share as a percentage with at most two decimals. */
export function convertToPercent(share: number): number {
  return Math.round(share * 10_000) / 100;
}

/** The name holds the displayed percentage, so that an untouched field is not sent back rounded. */
export function buildShareFieldName({ studentId, subject, teacherId }: LinkKey, share: number): string {
  return SHARE_PREFIX + encodeParts(studentId, subject, teacherId, convertToPercent(share));
}

/** The name of a field whose value is the id of the teacher who gets the whole share. */
export function buildAssignmentFieldName({ studentId, subject }: Omit<LinkKey, "teacherId">): string {
  return ASSIGNMENT_PREFIX + encodeParts(studentId, subject);
}

/** The links of the changed share fields and the filled assignment fields. */
export function readChangedLinks(form: FormData): (LinkKey & { share: number })[] {
  return [...form].flatMap(([name, value]) => {
    const prefix = [SHARE_PREFIX, ASSIGNMENT_PREFIX].find((candidate) => name.startsWith(candidate));
    if (!prefix || typeof value !== "string" || value === "") return [];
    const parts = decodeURIComponent(name.slice(prefix.length));
    const [studentId, subject, teacherId, percent] = JSON.parse(parts) as [string, string, string, number];
    if (prefix === ASSIGNMENT_PREFIX) return { studentId, subject, teacherId: value, share: 1 };
    return Number(value) === percent ? [] : { studentId, subject, teacherId, share: Number(value) / 100 };
  });
}
