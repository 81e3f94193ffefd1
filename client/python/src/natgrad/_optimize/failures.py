"""Tells a broken function from one that fails at some points."""

import logging

from natgrad._optimize.evaluation import Outcome
from natgrad.errors import EvaluationError
from natgrad.trial import Trial

logger = logging.getLogger("natgrad")

# How many failures in a row end `optimize`, before and after the function has first worked. These
# are choices that were not tuned. The second is larger because a search can cross a region where
# the simulator crashes.
FAILURES_AT_FIRST = 20
FAILURES_LATER = 200


class Failures:
    """Counts the failures in a row. `limit` is the user's `max_failures`."""

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._has_worked = False
        self._in_a_row = 0
        self._last = ""
        self._warnings: set[str] = set()

    def raise_if_broken(self, trial: Trial, outcome: Outcome) -> None:
        """Raises for a programming error in a function that has never worked, so no point fails."""
        if outcome.is_programming_error and not self._has_worked and self._limit is None:
            raise EvaluationError(f"f is broken, so trial {trial.id} goes back:\n{outcome.error}")

    def count(self, trial: Trial, outcome: Outcome) -> None:
        """Logs and counts the outcome of a trial that the server has acknowledged."""
        if outcome.warning and outcome.warning not in self._warnings:
            self._warnings.add(outcome.warning)
            logger.warning("trial %d: %s", trial.id, outcome.warning)
        if outcome.error:
            level = logging.INFO if self._last else logging.WARNING
            hint = "" if self._last else " (later failures are logged at level INFO)"
            logger.log(level, "trial %d failed%s:\n%s", trial.id, hint, outcome.error)
            self._in_a_row += 1
            self._last = outcome.error
        elif self._has_worked and not self._in_a_row:
            return  # Nothing can change, so the result need not be parsed.
        elif not outcome.message(trial).HasField("interruption"):
            self._has_worked = True
            self._in_a_row = 0

    def too_many(self) -> bool:
        limit = self._limit or (FAILURES_LATER if self._has_worked else FAILURES_AT_FIRST)
        return self._in_a_row >= limit

    def awaits_running_trials(self, running: int) -> bool:
        """Whether the verdict must wait, since failures often come much sooner than values do."""
        return running > 0 and self._limit is None and self.too_many()

    def raise_if_too_many(self, running: int, nothing_completed_at_end: bool = False) -> None:
        always = nothing_completed_at_end and self._in_a_row and not self._has_worked
        if (self.too_many() and not self.awaits_running_trials(running)) or always:
            raise EvaluationError(
                f"f failed in {self._in_a_row} trials in a row. The last one:\n{self._last}"
            )
