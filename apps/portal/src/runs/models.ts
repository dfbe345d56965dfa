import { graphql } from "../api/graphql.ts";

export const MODELS = graphql(`
  query Models {
    models {
      name
      title
      description
      settingsSchema
    }
  }
`);
