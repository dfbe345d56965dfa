/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  // `npm run typecheck` checks the types, so a fresh clone does not wait for that.
  typescript: { ignoreBuildErrors: true },
  // Reports read the models' declarations. Turbopack has no export conditions to select the source with.
  turbopack: {
    resolveAlias: { "@chalkline/estimation/internal": "../../packages/estimation/src/internal.ts" },
  },
  experimental: { authInterrupts: true },
};
