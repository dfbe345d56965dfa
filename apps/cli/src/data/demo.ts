import type { ServiceFlags } from "../operations/service-options.ts";
import { runService } from "../operations/service.ts";

export function serveDemo(flags: ServiceFlags): Promise<void> {
  return runService(
    flags,
    async ({ url }, store) => {
      const { prepareDemo } = await import("@chalkline/server");
      const links = await prepareDemo(store, (message) => console.error(message));
      const origin = flags.publicUrl ?? url;
      console.log(`\nChalkline is serving a simulated district at ${origin}. Sign in as any role:\n`);
      for (const { role, path } of links) console.log(`${role.padEnd(10)} ${origin}${path}\n`);
      console.log("These links open this demo store alone. Press Ctrl-C to stop.");
    },
    "warn",
  );
}
