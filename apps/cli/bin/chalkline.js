#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { env } from "node:process";

// Jobs inherit the variable. The default folder is in /tmp, where another user could plant code.
if (env.HOME) enableCompileCache((env.NODE_COMPILE_CACHE ??= join(env.HOME, ".cache", "chalkline")));
await import("../dist/main.js");
