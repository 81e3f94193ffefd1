// What the user has picked among a session's trials. Several sections share it.

/**
 * The member that is shown until the user chooses a design: the first one within the thresholds, or
 * else the first. Empty without a member.
 * @param {import("./front_messages.js").Front | undefined} front
 */
export function firstMemberId(front) {
  const members = front?.members ?? [];
  return (members.find(({ beyondThresholds }) => !beyondThresholds) ?? members[0])?.trial.id ?? "";
}

/** Makes a selection in which nothing is chosen and nothing is brushed. */
export function trialSelection() {
  const events = new EventTarget();
  let chosenId = "";
  /** @type {Set<string> | undefined} */
  let brushed;
  return {
    /** The trial that the user has chosen. Empty: none. */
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
