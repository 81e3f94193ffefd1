"""Keeps a simulation from waiting at every step for a server that is down or slow."""

import time

# These were not tuned. A pause is a multiple of the wait that caused it, and the multiple doubles
# each time. So a long outage costs 3% of a simulation's time at most, and a server that refuses
# connections at once is tried again within about three seconds.
LARGEST_MULTIPLE = 32
SHORTEST_WAIT_SECONDS = 0.1
# A healthy server answers in milliseconds. One slow answer is forgiven, since it may have included
# connecting or loading the session.
SLOW_SECONDS = 0.5


class Backoff:
    """Says when the next call may be made. A race between threads costs at most one call."""

    def __init__(self) -> None:
        self._multiple = 1
        self._pause_end = 0.0
        self._was_slow = False

    def is_pausing(self) -> bool:
        return time.monotonic() < self._pause_end

    def note_answer(self, waited: float) -> None:
        is_slow = waited > SLOW_SECONDS
        if not is_slow:
            self._multiple, self._pause_end = 1, 0.0
        elif self._was_slow:
            self.note_failure(waited)
        self._was_slow = is_slow

    def note_failure(self, waited: float) -> None:
        if not self.is_pausing():  # Calls that fail together count once.
            self._multiple = min(2 * self._multiple, LARGEST_MULTIPLE)
            self._pause_end = time.monotonic() + self._multiple * max(waited, SHORTEST_WAIT_SECONDS)
