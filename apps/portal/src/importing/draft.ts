import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";

const MAPPING = graphql(`
  fragment MappingParts on ColumnMapping {
    sheet
    columns {
      field
      column
      value
    }
    repeats {
      columns {
        field
        column
        value
      }
    }
    recodes {
      field
      from
      to
    }
  }
`);

const DRAFT = graphql(
  `
    query ImportDraft($parentId: ID, $jobId: ID) {
      importDraft(parentId: $parentId, jobId: $jobId) {
        name
        parentId
        dropLaterVersions
        replace
        errorMessage
        options
        optionsSchema
        files {
          role
          uploadId
          subject
          mapping {
            ...MappingParts
          }
        }
      }
    }
  `,
  [MAPPING],
);

const PARENT = graphql(
  `
    query ImportParent($id: ID!) {
      dataset(id: $id) {
        name
        version
        latestVersion
        sources {
          role
          mapping {
            ...MappingParts
          }
        }
      }
    }
  `,
  [MAPPING],
);

export type Draft = ResultOf<typeof DRAFT>["importDraft"];
export type Parent = NonNullable<ResultOf<typeof PARENT>["dataset"]>;

export async function loadDraft(parentId?: string, jobId?: string): Promise<Draft> {
  return (await executeQuery(DRAFT, { parentId, jobId })).importDraft;
}

export async function loadParent(id: string | null): Promise<Parent | null> {
  return id === null ? null : (await executeQuery(PARENT, { id })).dataset;
}
