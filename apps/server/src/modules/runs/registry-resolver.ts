import { ALL_MODELS, STUDIES } from "@chalkline/estimation/internal";
import { Query, Resolver } from "type-graphql";
import * as z from "zod";
import { Policy } from "../../core/access/policy.ts";
import { Model, Study } from "./registry-types.ts";
import type { RegistryEntry } from "./registry.ts";

function describeEntry(entry: RegistryEntry): object {
  return { ...entry, settingsSchema: JSON.stringify(z.toJSONSchema(entry.settings, { io: "input" })) };
}

@Resolver()
export class RegistryResolver {
  @Policy("registry:read")
  @Query(() => [Model], { description: "The models that can be run." })
  models(): object[] {
    return ALL_MODELS.map(describeEntry);
  }

  @Policy("registry:read")
  @Query(() => [Study], { description: "The studies that can be run." })
  studies(): object[] {
    return STUDIES.map(describeEntry);
  }
}
