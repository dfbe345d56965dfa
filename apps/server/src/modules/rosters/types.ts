import { Field, Float, ID, InputType, Int, ObjectType } from "type-graphql";
import { registerEnum } from "../../platform/graphql/enums.ts";
import { CLAIM_STATUSES } from "./school-roster.ts";

const ClaimStatus = registerEnum(
  "RosterClaimStatus",
  CLAIM_STATUSES,
  "Whether a student's shares add up to more than 1, to 0, or to a value between.",
);

@ObjectType("RosterWindow", {
  description: "The verification of one year's links between students and teachers.",
})
export class RosterWindow {
  @Field(() => ID, { description: "The window's id." })
  id!: string;

  @Field(() => Int, { description: "The year in which the school year ends." })
  year!: number;

  @Field(() => Date, { description: "When it was opened." })
  createdAt!: Date;
}

@ObjectType("RosterSchool", { description: "One school's rosters in a window." })
export class RosterSchool {
  @Field(() => ID, { description: "The school's id." })
  schoolId!: string;
}

@ObjectType("RosterTeacher", { description: "A teacher with students at a school." })
export class RosterTeacher {
  @Field(() => ID, { description: "The teacher's id." })
  teacherId!: string;

  @Field(() => String, { nullable: true, description: "The teacher's name." })
  name!: string | null;

  @Field(() => Date, { nullable: true, description: "When they submitted. Null while they are outstanding." })
  submittedAt!: Date | null;
}

@ObjectType("RosterLink", { description: "A student's link to one teacher." })
export class RosterLink {
  @Field(() => ID, { description: "The teacher's id." })
  teacherId!: string;

  @Field(() => String, { nullable: true, description: "The class, for an imported link." })
  classId!: string | null;

  @Field(() => Float, { description: "The teacher's share of the instruction, from 0 to 1. 0 is no link." })
  share!: number;

  @Field(() => Float, { description: "The share when the window opened." })
  importedShare!: number;

  @Field(() => String, { nullable: true, description: "The email address of its last editor." })
  changedBy!: string | null;
}

@ObjectType("RosterStudent", { description: "One student in one subject." })
export class RosterStudent {
  @Field(() => ID, { description: "The student's id." })
  studentId!: string;

  @Field(() => String, {
    nullable: true,
    description: "The name, if names are stored. A teacher gets an added student's name after approval.",
  })
  name!: string | null;

  @Field(() => String, { description: "The subject." })
  subject!: string;

  @Field(() => Int, { description: "The grade. Kindergarten is 0." })
  grade!: number;

  @Field(() => Float, { description: "The sum of all teachers' shares." })
  totalShare!: number;

  @Field(() => ClaimStatus, { description: "What that sum means for approval." })
  status!: string;

  @Field(() => [RosterLink], { description: "The links in scope, removed ones included." })
  links!: readonly RosterLink[];
}

@ObjectType("RosterChange", { description: "A link that closing a window changed." })
export class RosterChange {
  @Field(() => Int, { description: "Its line in the new version's file of corrections." })
  line!: number;

  @Field(() => ID, { description: "The school's id." })
  schoolId!: string;

  @Field(() => ID, { description: "The student's id." })
  studentId!: string;

  @Field(() => String, { description: "The subject." })
  subject!: string;

  @Field(() => ID, { description: "The teacher's id." })
  teacherId!: string;

  @Field(() => Float, { description: "The share when the window opened." })
  importedShare!: number;

  @Field(() => Float, { description: "The teacher's share of the instruction, from 0 to 1. 0 is no link." })
  share!: number;

  @Field(() => String, { description: "The email address of its last editor." })
  changedBy!: string;

  @Field(() => Date, { description: "When it was last edited." })
  changedAt!: Date;

  @Field(() => String, { description: "The email address of its approver." })
  approvedBy!: string;

  @Field(() => Boolean, { description: "False if a later version had already removed the row." })
  applied!: boolean;
}

@InputType("RosterLinkInput", { description: "The share that a link is to have." })
export class RosterLinkInput {
  @Field(() => ID, { description: "The student's id." })
  studentId!: string;

  @Field(() => String, { description: "The subject." })
  subject!: string;

  @Field(() => ID, { description: "The teacher's id." })
  teacherId!: string;

  @Field(() => Float, { description: "The teacher's share of the instruction, from 0 to 1. 0 is no link." })
  share!: number;
}
