import assert from "node:assert";
import { graphql, loadAllNodes } from "@chalkline/api-client";
import { printJson } from "../output/print.ts";
import { executeOperation, type StoreClient, withStoreClient } from "../store/client.ts";
import { formatEnumValue } from "../store/enum-values.ts";
import type { ReportFlags, StoreFlags } from "../store/options.ts";
import { type Derivation, type EstimateValues, formatDerivation } from "./derivation.ts";
import { type PeriodFlags, selectEstimate } from "./select-estimate.ts";

type StoredEstimate = EstimateValues & { readonly id: string };

const UNIT_ESTIMATES = graphql(`
  query UnitEstimates($runId: ID!, $unitId: ID!) {
    estimates(runId: $runId, filter: { unitId: $unitId, includeUnrated: true }, first: 1000) {
      nodes {
        id
        unitId
        span
        year
        grade
        students
        estimate
        lower
        upper
        withheld
      }
    }
  }
`);

const ARITHMETIC = graphql(`
  query Arithmetic($id: ID!) {
    estimate(id: $id) {
      explanation {
        steps {
          name
          description
          value
        }
        yearWeights {
          year
          weight
        }
        parts {
          subject
          year
          grade
          students
          growth
          weight
          contribution
        }
      }
    }
  }
`);

const TEST_ERRORS = graphql(`
  query TestErrors($id: ID!) {
    estimate(id: $id) {
      run {
        summary {
          testErrors {
            subject
            grade
            year
            variance
            reliability
            source
          }
        }
      }
    }
  }
`);

const COUNTED = graphql(`
  query CountedStudents($id: ID!, $after: String) {
    estimate(id: $id) {
      explanation {
        counted(first: 1000, after: $after) {
          nodes {
            studentId
            actual {
              subject
              year
              grade
              score
              standardised
              source {
                file
                line
              }
            }
            priors {
              subject
              year
              grade
              score
              standardised
              source {
                file
                line
              }
            }
            predicted
            predictedScore
            growthPercentile
            share
            weight
            link {
              file
              line
            }
            contribution
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  }
`);

const LEFT_OUT = graphql(`
  query LeftOutStudents($id: ID!, $after: String) {
    estimate(id: $id) {
      explanation {
        leftOut(first: 1000, after: $after) {
          nodes {
            studentId
            subject
            year
            grade
            reason
            source {
              file
              line
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  }
`);

async function findEstimate(
  client: StoreClient,
  runId: string,
  unitId: string,
  flags: PeriodFlags,
): Promise<StoredEstimate> {
  const { nodes } = (await executeOperation(client, UNIT_ESTIMATES, { runId, unitId })).estimates;
  const estimates = nodes.map((node) => ({ ...node, span: formatEnumValue(node.span) }));
  return selectEstimate(unitId, estimates, flags);
}

function getExplanation<Fields>({ estimate }: { estimate: { explanation: Fields | null } | null }): Fields {
  assert(estimate?.explanation, "Estimate.explanation is null without an error");
  return estimate.explanation;
}

async function loadTestErrors(client: StoreClient, id: string): Promise<Derivation["testErrors"]> {
  const summary = (await executeOperation(client, TEST_ERRORS, { id })).estimate?.run.summary;
  assert(summary, `The run of estimate ${id} has no summary`);
  return summary.testErrors.map((test) => ({ ...test, source: formatEnumValue(test.source) }));
}

async function loadDerivation(client: StoreClient, estimate: StoredEstimate): Promise<Derivation> {
  const { id } = estimate;
  return {
    estimate,
    ...getExplanation(await executeOperation(client, ARITHMETIC, { id })),
    testErrors: await loadTestErrors(client, id),
    counted: await loadAllNodes(
      async (after) => getExplanation(await executeOperation(client, COUNTED, { id, after })).counted,
    ),
    leftOut: await loadAllNodes(
      async (after) => getExplanation(await executeOperation(client, LEFT_OUT, { id, after })).leftOut,
    ),
  };
}

export async function explainStoredEstimate(
  runId: string,
  unitId: string,
  flags: ReportFlags & PeriodFlags,
): Promise<void> {
  const derivation = await withStoreClient(flags, async (client) =>
    loadDerivation(client, await findEstimate(client, runId, unitId, flags)),
  );
  if (flags.json) printJson(derivation);
  else console.log(formatDerivation(derivation));
}

export async function saveReceipt(
  runId: string,
  unitId: string,
  flags: StoreFlags & PeriodFlags & { out: string },
): Promise<void> {
  await withStoreClient(flags, async (client) => {
    const { id } = await findEstimate(client, runId, unitId, flags);
    await client.download(`estimates/${id}/receipt.json`, flags.out);
  });
  console.log(`Wrote ${flags.out}. Anyone can check it with \`chalkline verify\`.`);
}
