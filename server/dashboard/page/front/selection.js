// What the user has picked among a session's trials. Several sections share it.

/** Makes a selection in which nothing is chosen and nothing is brushed. */
export function trialSelection() {
  const events = new EventTarget();
  let chosenId = "";
  /** @type {Set<string> | undefined} */
  let brushed;
  return {
    /** The trial that the user has chosen. Empty: the page follows the session's best trial. */
    chosenId: () => chosenId,
    /** @param {string} id */
    choose(id) {
      if (id === chosenId) return;
      chosenId = id;
      events.dispatchEvent(new Event("choice"));
    },
    isBrushing: () => brushed !== undefined,
    /** @param {string} id Whether it is within the ranges of the parallel coordinates. */
    isBrushed: (id) => brushed?.has(id) ?? true,
    /** @param {Set<string> | undefined} ids Unset: no range is set. */
    brush(ids) {
      if (!ids && !brushed) return;
      brushed = ids;
      events.dispatchEvent(new Event("brush"));
    },
    /** @type {(change: "choice" | "brush", listener: () => void) => void} */
    on: (change, listener) => events.addEventListener(change, listener),
  };
}

/** @typedef {ReturnType<typeof trialSelection>} Selection */
