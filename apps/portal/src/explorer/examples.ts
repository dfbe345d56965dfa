export const EXAMPLES = [
  {
    title: "Published runs",
    query: `# What schools can see now. Most other queries start from a run's id.
query PublishedRuns {
  runs(published: true) {
    nodes { id name subject digest rows { read used } }
  }
}`,
  },
  {
    title: "Estimates",
    query: `# Filter, sort and page. Pass endCursor as "after" for the next page.
query HighestEstimates {
  runs(published: true, first: 1) {
    nodes {
      title
      estimates(first: 5, filter: { minStudents: 20 }, orderBy: [{ field: ESTIMATE, direction: DESC }]) {
        totalCount
        nodes { id unitId span year estimate lower upper level }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`,
  },
  {
    title: "Explain one",
    query: `# The contributions of the parts add up to the estimate.
query Explain {
  runs(published: true, first: 1) {
    nodes {
      estimates(first: 1) {
        nodes {
          estimate
          explanation {
            steps { name value }
            parts { year students growth weight contribution }
          }
        }
      }
    }
  }
}`,
  },
  {
    title: "Lineage",
    query: `# From each source file's digest, step by step, to the results.
query Lineage {
  runs(published: true, first: 1) {
    nodes {
      lineage {
        sources { name sha256 }
        steps { description rowsIn rowsOut excluded { reason rows } }
      }
    }
  }
}`,
  },
  {
    title: "Variance components",
    query: `# How much of the variation in scores each model gives to each source.
query VarianceComponents {
  runs(kind: MODEL, finished: true, first: 5) {
    nodes { title subject summary { converged variances { name variance share } } }
  }
}`,
  },
  {
    title: "Start a study",
    query: `# This starts real work, and needs no dataset. Follow it with job(id, waitSeconds).
mutation StartBiasLab {
  startStudy(study: { biasLab: { schools: 100, seed: 7 } }) {
    id
    job { id state }
  }
}`,
  },
];
