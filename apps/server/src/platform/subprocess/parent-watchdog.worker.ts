// Runs in a thread of each subprocess, because a synchronous task blocks the main thread's event loop.
// Standard input is a pipe from the parent, which the kernel closes however the parent ends.
import { Socket } from "node:net";

const killProcess = (): void => void process.kill(process.pid, "SIGKILL");

new Socket({ fd: 0, writable: false }).on("error", killProcess).on("close", killProcess).resume();
