// Calls the server's JSON gateway, and keeps the token that the calls carry.

import { setClockBy } from "./server_clock.js";

const TOKEN_KEY = "natgrad-token";
const CALL_TIMEOUT_MS = 120_000;

/**
 * Fires "unauthenticated" when the server wants another token, "forbidden" when the user's role
 * does not allow a change, and "denied", with the server's message as its detail, when the server
 * will not let this user read at all.
 */
export const access = new EventTarget();

/** @typedef {{field: string, description: string}} FieldViolation */

/** A call that the server refused, or did not answer. */
export class ApiError extends Error {
  /**
   * @param {string} status The name of a gRPC status. "UNAVAILABLE" if the server did not answer.
   * @param {string} message
   * @param {FieldViolation} [violation] The field of the request that is at fault, if one is.
   */
  constructor(status, message, violation) {
    super(message);
    this.status = status;
    this.violation = violation;
  }
}

/** The user's token, which is kept until the tab is closed. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  /** @param {string} text */
  set: (text) => sessionStorage.setItem(TOKEN_KEY, text),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** @param {string} id */
export const sessionPath = (id) => `v1/sessions/${encodeURIComponent(id)}`;

/**
 * @param {unknown} error
 * @param {string} status
 */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Whether the same call may succeed later.
 * @param {unknown} error
 */
export const isTransient = (error) =>
  ["UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"].some((each) => hasStatus(error, each));

/**
 * @typedef {object} CallOptions
 * @property {Record<string, string | number>} [query]
 * @property {object} [body]
 * @property {string} [method] By default POST with a body, else GET.
 * @property {AbortSignal} [signal]
 */

/**
 * JSON has no NaN and no infinity, and JSON.stringify would send null in their place.
 * @param {object} body
 */
const encode = (body) =>
  JSON.stringify(body, (name, value) => {
    if (typeof value !== "number" || Number.isFinite(value)) return value;
    throw new ApiError("INVALID_ARGUMENT", `${name}: ${value} is not a finite number`);
  });

/**
 * @param {string} path
 * @param {CallOptions} options
 */
function requestOf(path, { query = {}, body, method, signal }) {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  const bearer = token.get();
  return new Request(url, {
    method: method ?? (body ? "POST" : "GET"),
    headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
    body: body && encode(body),
    cache: "no-store",
    signal,
  });
}

/** @param {string} cause */
const unreachable = (cause) =>
  new ApiError("UNAVAILABLE", `The server cannot be reached: ${cause}`);

/**
 * The error for an answer that is not OK. It also fires the events of `access`.
 * @param {Request} request
 * @param {Response} response
 * @param {any} answer The JSON of the response.
 */
function refusal(request, response, answer) {
  const { status = "UNKNOWN", message = `HTTP ${response.status}` } = answer.error ?? {};
  if (response.status === 401) access.dispatchEvent(new Event("unauthenticated"));
  if (response.status === 403 && request.method === "GET") {
    access.dispatchEvent(new CustomEvent("denied", { detail: message }));
  } else if (response.status === 403) {
    access.dispatchEvent(new Event("forbidden"));
  }
  return new ApiError(status, message, answer.error?.details?.[0]?.fieldViolations?.[0]);
}

/**
 * Gives the answer's JSON. Throws an ApiError, or the reason of `signal` once that is aborted.
 * @param {string} path Relative, such as "v1/sessions" or "./v1:analyze".
 * @param {CallOptions} [options]
 * @returns {Promise<any>}
 */
export async function call(path, { signal, ...options } = {}) {
  const timeout = AbortSignal.timeout(CALL_TIMEOUT_MS);
  const either = signal ? AbortSignal.any([signal, timeout]) : timeout;
  const request = requestOf(path, { ...options, signal: either });
  let response, answer;
  try {
    const askedAt = Date.now();
    response = await fetch(request);
    setClockBy(response, askedAt);
    answer = await response.json();
  } catch {
    signal?.throwIfAborted();
    throw unreachable(response ? `the answer is HTTP ${response.status}, not JSON` : "no answer");
  }
  signal?.throwIfAborted();
  if (response.ok) return answer;
  throw refusal(request, response, answer);
}

/**
 * Changes the fields of a session that `mask` names, and gives the session as it then is. With the
 * uid, the change cannot reach another session that has taken this one's name.
 * @param {import("./messages.js").Session} session
 * @param {string[]} mask
 * @param {object} fields
 */
export const updateSession = ({ id, uid }, mask, fields) =>
  call(sessionPath(id), {
    method: "PATCH",
    query: { updateMask: mask.join(",") },
    body: { uid, ...fields },
  });

/**
 * Gives the file that the server answers with, once all of it has arrived. The browser fills the
 * blob itself and moves a large one to disk, so the file need not fit in the page's memory. Throws
 * as `call` does, but has no time limit.
 * @param {string} path
 * @param {CallOptions} options
 */
export async function fetchFile(path, options) {
  const request = requestOf(path, options);
  let response, answer;
  try {
    response = await fetch(request);
    if (response.ok) return await response.blob();
    answer = await response.json();
  } catch {
    options.signal?.throwIfAborted();
    if (response?.ok) {
      throw new ApiError("ABORTED", "The download broke off, or the browser has no room for it.");
    }
    throw unreachable(response ? `the answer is HTTP ${response.status}, not JSON` : "no answer");
  }
  throw refusal(request, response, answer);
}

/**
 * Gives the lines of a streamed answer as they come. Throws an ApiError if the stream is refused,
 * cut or aborted.
 * @param {string} path
 * @param {CallOptions} options
 * @returns {AsyncGenerator<string>}
 */
export async function* streamLines(path, options) {
  const lost = () => Promise.reject(unreachable("the stream was cut"));
  const { ok, body } = await fetch(requestOf(path, options)).catch(lost);
  if (!ok || !body) throw unreachable("the stream was refused");
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let unfinished = ""; ; ) {
      const { done, value } = await reader.read().catch(lost);
      if (done) return;
      const lines = value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
  } finally {
    // It rejects if the stream has already failed.
    reader.cancel().catch(() => {});
  }
}
