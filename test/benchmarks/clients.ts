import { Agent, type IncomingMessage, request } from "node:http";
import { buffer } from "node:stream/consumers";

export interface Call {
  readonly token: string;
  readonly body: string;
}

async function sendRequest(url: string, agent: Agent, { token, body }: Call) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method: "POST", agent, headers }, resolve).on("error", reject).end(body);
  });
  const responseBody = await buffer(response);
  if (responseBody.toString("latin1", 0, 8) !== '{"data":' || !responseBody.includes('"estimate":')) {
    throw new Error(`The answer holds no estimates: ${responseBody.toString("utf8", 0, 500)}`);
  }
}

/** Each client sends the next of the calls as soon as it has its last response, until `until` settles. */
export async function runClients(url: string, clients: number, calls: Call[], until: Promise<unknown>) {
  const agent = new Agent({ keepAlive: true });
  const milliseconds: number[] = [];
  let isRunning = true;
  let sent = 0;
  const runClient = async () => {
    while (isRunning) {
      const started = performance.now();
      await sendRequest(url, agent, calls[sent++ % calls.length]);
      milliseconds.push(performance.now() - started);
    }
  };
  const started = performance.now();
  await Promise.all([
    until.finally(() => (isRunning = false)),
    ...Array.from({ length: clients }, runClient),
  ]);
  const perSecond = (1000 * sent) / (performance.now() - started);
  agent.destroy();
  milliseconds.sort((a, b) => a - b);
  const getQuantile = (share: number) => milliseconds[Math.floor(share * (sent - 1))];
  return { requests: sent, perSecond, p50: getQuantile(0.5), p95: getQuantile(0.95) };
}
