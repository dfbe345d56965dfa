import { Field, ID, Int, ObjectType } from "type-graphql";
import { createConnectionType } from "../../platform/graphql/connection.ts";

@ObjectType("Dataset", { description: "One version of a set of checked files. It never changes." })
export class Dataset {
  @Field(() => ID, { description: "This version's id." })
  id!: string;

  @Field(() => String, { description: "Its name." })
  name!: string;

  @Field(() => Int, { description: "Counted from 1. A new year or a correction makes the next." })
  version!: number;

  @Field(() => ID, { description: "The id of the first version." })
  familyId!: string;

  @Field(() => ID, { nullable: true, description: "The version that it was made from." })
  parentId!: string | null;

  @Field(() => String, { name: "digest", description: "The SHA-256 of its checked rows." })
  panelDigest!: string;

  @Field(() => [String], { description: "The subjects in it." })
  subjects!: string[];

  @Field(() => [Int], { description: "The years in it." })
  years!: number[];

  @Field(() => Boolean, { description: "Whether it is the demo's simulated data." })
  simulated!: boolean;

  @Field(() => Date, { description: "When it was stored." })
  createdAt!: Date;
}

export const DatasetConnection = createConnectionType(Dataset, "Dataset");
