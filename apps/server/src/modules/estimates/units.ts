import { ArgsType, Field, ID, ObjectType } from "type-graphql";
import { createConnectionType, PageArgs } from "../../platform/graphql/connection.ts";

@ObjectType("School", { description: "A school of any dataset." })
export class School {
  @Field(() => ID, { name: "id", description: "The id in the input files." })
  unitId!: string;

  @Field(() => String, { nullable: true, description: "The name, if a file gives one." })
  name!: string | null;
}

@ObjectType("Teacher", { description: "A teacher of any dataset." })
export class Teacher {
  @Field(() => ID, { name: "id", description: "The id in the input files. A researcher gets a pseudonym." })
  unitId!: string;

  @Field(() => String, { nullable: true, description: "The name, if a file gives one and you may see it." })
  name!: string | null;
}

@ObjectType("District", { description: "A district of any dataset." })
export class District {
  @Field(() => ID, { name: "id", description: "The id in the input files." })
  unitId!: string;

  @Field(() => String, { nullable: true, description: "The name, if a file gives one." })
  name!: string | null;
}

export const DistrictConnection = createConnectionType(District, "District");
export const SchoolConnection = createConnectionType(School, "School");
export const TeacherConnection = createConnectionType(Teacher, "Teacher");

@ArgsType()
export class UnitSearch extends PageArgs {
  @Field(() => String, { nullable: true, description: "Text that the id or name holds, in any case." })
  search?: string | null;
}

@ArgsType()
export class UnitEstimateArgs {
  @Field(() => ID, { nullable: true, description: "One run, in place of all that are now published." })
  runId?: string | null;

  @Field(() => Boolean, { nullable: true, description: "Also list years with no estimate, which say why." })
  includeUnrated?: boolean | null;
}
