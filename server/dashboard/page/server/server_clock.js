// Estimates the server's time, from which the browser's clock may differ by minutes.

// The server's clock minus the browser's.
let offsetMs = 0;

/** The server's current time, as a timestamp in the gateway's form. */
export const serverTime = () => new Date(Date.now() + offsetMs).toISOString();

/**
 * Corrects the offset by the least amount that agrees with the Date header of a new response. That
 * header is cut to whole seconds, and was written at some time since `askedAt`.
 * @param {Response} response
 * @param {number} askedAt By the browser's clock.
 */
export function setClockBy(response, askedAt) {
  const written = Date.parse(response.headers.get("Date") ?? "");
  if (Number.isNaN(written)) return;
  offsetMs = Math.min(Math.max(offsetMs, written - Date.now()), written + 1000 - askedAt);
}
