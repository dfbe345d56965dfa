import { graphql } from "../../api/graphql.ts";

export const STUDIES = graphql(`
  query Studies {
    studies {
      name
      title
      description
      needsData
      settingsSchema
    }
  }
`);
