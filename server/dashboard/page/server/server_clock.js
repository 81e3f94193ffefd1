// The server's time, which the browser's clock may miss by minutes.

// The server's clock minus the browser's.
let offsetMs = 0;

/** As a timestamp in the gateway's form. */
export const serverTime = () => new Date(Date.now() + offsetMs).toISOString();

/**
 * Moves the offset as little as makes it agree with the Date header of an answer that has just
 * come. That header is cut to whole seconds, and was written at some time since `askedAt`.
 * @param {Response} response
 * @param {number} askedAt By the browser's clock.
 */
export function setClockBy(response, askedAt) {
  const written = Date.parse(response.headers.get("Date") ?? "");
  if (Number.isNaN(written)) return;
  offsetMs = Math.min(Math.max(offsetMs, written - Date.now()), written + 1000 - askedAt);
}
