const SERVER = "^apps/server/src";
const TESTS = "\\.test\\.tsx?$|/testing/|^test/";
/** From the lowest layer to the highest. */
const SERVER_LAYERS = ["platform", "core", "modules", "app"];

const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

/** The dependency-cruiser rules for the layers in docs/development.md. Tests may import from any layer. */
export const IMPORT_RULES = [
  forbid("no-file-cycle", "Files must not form an import cycle.", {}, { circular: true }),
  forbid("no-test-code", "Only tests may import test code.", { pathNot: TESTS }, { path: TESTS }),
  forbid("package-to-app", "A package must not import an app.", { path: "^packages/" }, { path: "^apps/" }),
  forbid(
    "workspace-exports",
    "Import another workspace by its package name, not by a relative path.",
    { path: "^((?:apps|packages)/[^/]+)/src/", pathNot: TESTS },
    { pathNot: "^$1/", dependencyTypes: ["local"], dependencyTypesNot: ["aliased-workspace"] },
  ),
  forbid(
    "portal-through-graphql",
    "The portal must reach the server only through GraphQL.",
    { path: "^apps/portal/", pathNot: TESTS },
    { path: "^apps/(server|cli)/" },
  ),
  ...SERVER_LAYERS.slice(0, -1).map((layer, index) => {
    const higherLayers = SERVER_LAYERS.slice(index + 1);
    return forbid(
      `${layer}-layer`,
      `${layer}/ must not import a higher layer (${higherLayers.join(", ")}).`,
      { path: `${SERVER}/${layer}/`, pathNot: TESTS },
      { path: `${SERVER}/(${higherLayers.join("|")})/` },
    );
  }),
  forbid(
    "module-index",
    "Import a server module only through its index.ts or, in a subprocess, its worker-api.ts.",
    { path: `${SERVER}/(modules/[^/]+|[^/]+)`, pathNot: TESTS },
    {
      path: `${SERVER}/modules/`,
      pathNot: [`${SERVER}/$1/`, `${SERVER}/modules/[^/]+/(index|worker-api)\\.ts$`],
    },
  ),
];

export const isTestFile = (path) => new RegExp(TESTS).test(path);
