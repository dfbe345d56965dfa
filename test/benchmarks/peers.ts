import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { runProgram } from "./measure.ts";

export const SHARED = join(import.meta.dirname, "../../../shared");

export const RSCRIPT = process.env.RSCRIPT ?? join(homedir(), ".cache/chalkline-peers/bin/Rscript");

/** lme4 and fixest are timed only where R and the peers' scripts are both at hand. */
export const hasPeers = existsSync(RSCRIPT) && existsSync(join(SHARED, "peers/time.R"));

export function simulatePeersState(directory: string, schools: number, seed: number) {
  runProgram(RSCRIPT, [join(SHARED, "peers/simulate.R"), directory, String(schools), String(seed)]);
  return join(directory, "scores.csv");
}

export function timePeer(args: string[]): { fit: number; total: number } {
  return JSON.parse(runProgram(RSCRIPT, [join(SHARED, "peers/time.R"), ...args]).stdout);
}
