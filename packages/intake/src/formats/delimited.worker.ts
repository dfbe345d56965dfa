import { parentPort, workerData } from "node:worker_threads";
import { DelimitedScanner, type ScanPlan } from "./delimited-scanner.ts";
import type { ByteRange } from "./text-stream.ts";

const { plan, range } = workerData as { plan: ScanPlan; range: ByteRange };
const scanner = new DelimitedScanner({ ...plan, header: { ...plan.header, line: 0 } });
await scanner.scan(range);
const scanned = scanner.finish();
const arrays = [scanned.block.line, ...scanned.block.columns.map(({ codes }) => codes)];
parentPort?.postMessage(
  scanned,
  arrays.map(({ buffer }) => buffer as ArrayBuffer),
);
