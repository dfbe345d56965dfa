import { ESTIMATE_COLUMNS, type EstimateColumnType } from "@chalkline/estimation/internal";
import { Field, Float, ID, Int, ObjectType } from "type-graphql";
import { GrowthLevel, Span, UnitKind } from "../../core/api/enums.ts";

@ObjectType("Estimate", {
  simpleResolvers: true,
  description:
    "A teacher's, school's or district's effect on growth, in standard deviations of student scores.",
})
export class Estimate {
  /** Its field is declared below, with the other estimate columns. */
  declare unitId: string;

  @Field(() => ID, { description: "The run that made it." })
  runId!: string;

  @Field(() => UnitKind, { description: "Whether the unit is a teacher, a school or a district." })
  unitKind!: string;

  @Field(() => String, { nullable: true, description: "The name in the input files, if you may see it." })
  unitName!: string | null;

  @Field(() => [ID], { description: "The unit's schools in `lastYear`. A principal gets only their own." })
  schoolIds!: string[];

  @Field(() => Boolean, { description: "False if the unit had students but no place in the fit." })
  rated!: boolean;
}

const GRAPHQL_TYPES: Record<EstimateColumnType, object> = {
  id: ID,
  text: String,
  int: Int,
  float: Float,
  span: Span,
  level: GrowthLevel,
};

for (const { name, type, required, description } of ESTIMATE_COLUMNS) {
  Field(() => GRAPHQL_TYPES[type], { nullable: !required, description })(Estimate.prototype, name);
}
