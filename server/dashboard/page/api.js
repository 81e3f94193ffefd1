// Calls to the JSON gateway, and the token that they carry.

const TOKEN_KEY = "natgrad-token";
const PATIENCE_MS = 120_000;

/** Fires "unauthenticated" when the server wants another token. */
export const access = new EventTarget();

export class ApiError extends Error {
  /**
   * @param {string} status The name of a gRPC status. "UNAVAILABLE" if the server did not answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The token lasts as long as the tab. */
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
 * Gives the answer's JSON. Throws an ApiError, or the reason of `signal` once that is aborted.
 * @param {string} path Relative, such as "v1/sessions" or "./v1:analyze".
 * @param {object} [options]
 * @param {Record<string, string | number>} [options.query]
 * @param {object} [options.body]
 * @param {string} [options.method] By default POST with a body, else GET.
 * @param {AbortSignal} [options.signal]
 * @returns {Promise<any>}
 */
export async function call(path, { query = {}, body, method, signal } = {}) {
  const url = new URL(path, document.baseURI);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  const bearer = token.get();
  const timeout = AbortSignal.timeout(PATIENCE_MS);
  let response, answer;
  try {
    response = await fetch(url, {
      method: method ?? (body ? "POST" : "GET"),
      headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    answer = await response.json();
  } catch {
    signal?.throwIfAborted();
    const cause = response ? `the answer is HTTP ${response.status}, not JSON` : "no answer";
    throw new ApiError("UNAVAILABLE", `The server cannot be reached: ${cause}`);
  }
  signal?.throwIfAborted();
  if (response.ok) return answer;
  if (response.status === 401) access.dispatchEvent(new Event("unauthenticated"));
  const { status = "UNKNOWN", message = `HTTP ${response.status}` } = answer.error ?? {};
  throw new ApiError(status, message);
}
