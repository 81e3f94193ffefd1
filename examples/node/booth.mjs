// Minimizes Booth's function over the HTTP gateway: node booth.mjs
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {{ id: string, ticket: string, params: Record<string, { real: number }>, value?: number }} Trial
 * @typedef {{ trials: Trial[], retryDelay?: string, progress: { state: string } }} Answer
 */

const { NATGRAD_URL = "http://127.0.0.1:7071", NATGRAD_TOKEN } = process.env;
const id = "booth-node";

/** @type {(x: number, y: number) => number} */
const booth = (x, y) => (x + 2 * y - 7) ** 2 + (2 * x + y - 5) ** 2;

/**
 * Posts `body`, or without one gets `path`.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
async function call(path, body) {
  const headers = new Headers({ "Content-Type": "application/json" });
  if (NATGRAD_TOKEN) headers.set("Authorization", `Bearer ${NATGRAD_TOKEN}`);
  const method = body ? "POST" : "GET";
  const response = await fetch(`${NATGRAD_URL}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return /** @type {Promise<T>} */ (response.json());
}

const parameters = ["x", "y"].map((name) => ({ name, real: { lower: -10, upper: 10 } }));
await call("sessions", { id, spec: { parameters }, budget: { maxEvaluations: 60 } });

/** @type {{ trialId: string, ticket: string, value: number }[]} */
let results = [];
for (;;) {
  /** @type {Answer} */
  const { trials, retryDelay, progress } = await call(`sessions/${id}:tellAndAsk`, { results });
  if (progress.state === "SESSION_STATE_STOPPED") break;
  if (retryDelay) await sleep(1000 * parseFloat(retryDelay));
  results = trials.map(({ id, ticket, params }) => ({
    trialId: id,
    ticket,
    value: booth(params.x.real, params.y.real),
  }));
}

/** @type {{ bestTrial: Trial }} */
const { bestTrial: best } = await call(`sessions/${id}`);
console.log(`best ${best.value} at x=${best.params.x.real} y=${best.params.y.real}`);
