"""Checks that the function of a resumed session is the one that gave its stored results.

A function's globals, closure and input files cannot be digested reliably, so the check evaluates
stored points again. Those evaluations are neither counted nor stored.
"""

import contextlib
import logging
import math
import statistics

from natgrad._optimize.slots import Slots
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import EvaluationError, FailedPreconditionError
from natgrad.trial import Trial
from natgrad.v1 import session_pb2, trial_pb2

logger = logging.getLogger("natgrad")

Numbers = dict[str, float]

# The typical trial has the median of the distinct values of this many first ones. Far from the
# optimum, nearly every term of a function matters.
EARLY_TRIALS = 9
# Another processor or library changes the last digits, and single precision has seven.
RELATIVE_TOLERANCE = 1e-6
# Where the numbers differ only in their last digits, as total energies do, the tolerance is this
# share of their range instead.
RANGE_TOLERANCE = 1e-4
# For an imported number, which may have been rounded on its way, and for a solver that starts from
# its last solution.
LOOSE_TOLERANCE = 1e-3
# A number near zero is often a difference, whose rounding error has the size of its usual terms.
# Those are taken to be no larger than the second constant, since a larger number may be a penalty.
CANCELLATION_TOLERANCE = 1e-12
LARGEST_USUAL_TERM = 1e6
# Draws that scatter agree with a stored number if it lies within so many standard deviations of
# their mean: half a deviation for each draw, so that a few draws cannot excuse a real change. By
# Student's t, Gaussian noise exceeds the last limit once in 200 times. The limit for constraints is
# twice as wide, because they may be many.
DEVIATIONS_PER_DRAW = 0.5
MOST_DRAWS = 8
# A function that gives this many equal draws does not scatter.
EQUAL_DRAWS = 5
MOST_INTERRUPTIONS = 10
LONGEST_WAIT_SECONDS = 1.0


async def check_function(session: RemoteSession, slots: Slots) -> None:
    """Raises if the function no longer gives the results of a typical trial and of the best."""
    stored = await session.read()
    if not stored.progress.completed:
        return
    early = await _early_trials(session)
    by_value = sorted({trial.value: trial for trial in early}.values(), key=lambda t: t.value)
    typical, best = by_value[(len(by_value) - 1) // 2], stored.best_trial
    check = _Check(session, slots, stored.spec, early)
    is_exact = await check.compare(typical) and not stored.spec.noisy
    # Under noise the best trial is a lucky draw, which the same function would not repeat.
    second = best if is_exact else next((t for t in early if t.id != typical.id), typical)
    if second.id not in (0, typical.id) and second.imported == typical.imported:
        await check.compare(second)


async def _early_trials(session: RemoteSession) -> list[trial_pb2.Trial]:
    """Completed ones. Imported trials serve only if there are no others, as in a new fork."""
    own: list[trial_pb2.Trial] = []
    imported: list[trial_pb2.Trial] = []
    async with contextlib.aclosing(session.pages("state = completed")) as pages:
        async for page in pages:
            own.extend(trial for trial in page if not trial.imported)
            imported = imported or [trial for trial in page if trial.imported]
            if len(own) >= EARLY_TRIALS:
                break
    return (own or imported)[:EARLY_TRIALS]


class _Check:
    def __init__(
        self,
        session: RemoteSession,
        slots: Slots,
        spec: session_pb2.Spec,
        early: list[trial_pb2.Trial],
    ) -> None:
        self._session = session
        self._slots = slots
        self._spec = spec
        self._early = sorted(early, key=lambda trial: trial.value)
        self._early_numbers = list(map(self._goal_numbers, early))

    async def compare(self, trial: trial_pb2.Trial) -> bool:
        """Whether the function repeats the stored result, rather than scatter around it."""
        logger.info("evaluating trial %d again, to see whether f has changed", trial.id)
        draws: list[Numbers | str] = []
        while len(draws) < MOST_DRAWS:
            draws.append(await self._draw(self._session.decode(trial)))
            if self._agree(trial, [draws[-1]], loosely=trial.imported):
                return len(draws) == 1
            if self._agree(trial, draws, loosely=trial.imported):
                return False
            if draws.count(draws[0]) == len(draws) == EQUAL_DRAWS and not self._spec.noisy:
                break
        if self._agree(trial, [draws[-1]], loosely=True) and await self._depends_on_last_point():
            return False
        stored = _describe(self._goal_numbers(trial))
        raise FailedPreconditionError(
            f"f is not the function that gave the results of session {self._session.name!r}: "
            f"trial {trial.id} gave {stored}, and now gives {_describe(draws[-1])}\n"
            "Nothing was stored. Undo the change to resume, or pass another `name` or `data` to "
            "start anew. To go on with the old results all the same, call the session's `optimize`",
            "f",
        )

    async def _depends_on_last_point(self) -> bool:
        """Whether a middling point gives one result after a better point, another after a worse."""
        better, middling, worse = (self._early[i] for i in (0, len(self._early) // 2, -1))
        order = (better, middling, worse, middling)
        draws = [await self._draw(self._session.decode(trial)) for trial in order]
        return draws[1] != draws[3]

    async def _draw(self, trial: Trial) -> Numbers | str:
        """The goal's numbers, or the reason why there are none."""
        for _ in range(MOST_INTERRUPTIONS):
            pending = self._slots.start(trial)
            while not pending.done():
                await self._slots.wait([pending], LONGEST_WAIT_SECONDS)
            outcome = self._slots.outcome(pending, trial)
            self._slots.forget(pending)
            result = outcome.message(trial)
            if outcome.mistake:
                raise EvaluationError(f"f is broken:\n{outcome.error}")
            if result.HasField("failure"):
                return result.failure
            if not result.HasField("interruption"):
                return self._goal_numbers(result)
            await self._slots.wait([], outcome.rest)
        raise EvaluationError(f"trial {trial.id} cannot be evaluated again: {result.interruption}")

    def _goal_numbers(self, result: trial_pb2.Trial | trial_pb2.Result) -> Numbers:
        """Side metrics are left out, since they may hold times or be new."""
        objective = self._spec.objectives[0].metric
        names = [objective, *(constraint.metric for constraint in self._spec.constraints)]
        numbers = {name: result.metrics.get(name, math.nan) for name in names}
        if result.HasField("value"):
            numbers[objective] = result.value
        elif result.residuals:
            numbers[objective] = sum(residual * residual for residual in result.residuals)
        return numbers | {f"constraints[{i}]": x for i, x in enumerate(result.constraints)}

    def _agree(self, trial: trial_pb2.Trial, draws: list[Numbers | str], loosely: bool) -> bool:
        stored = self._goal_numbers(trial)
        usable = [
            draw
            for draw in draws
            if isinstance(draw, dict)
            and draw.keys() == stored.keys()
            and all(map(math.isfinite, draw.values()))
        ]
        return bool(usable) and all(
            self._is_among(name, number, [draw[name] for draw in usable], loosely)
            for name, number in stored.items()
        )

    def _is_among(self, name: str, stored: float, draws: list[float], loosely: bool) -> bool:
        tolerance = LOOSE_TOLERANCE * abs(stored) if loosely else 0
        tolerance += self._rounding(name, stored)
        if (count := len(draws)) > 1:
            deviations = DEVIATIONS_PER_DRAW * count
            if name != self._spec.objectives[0].metric:
                deviations *= 2
            tolerance += deviations * statistics.stdev(draws) * math.sqrt(1 + 1 / count)
        return abs(stored - statistics.mean(draws)) <= tolerance

    def _rounding(self, name: str, stored: float) -> float:
        early = [numbers[name] for numbers in self._early_numbers]
        relative = RELATIVE_TOLERANCE * abs(stored)
        if spread := max(early) - min(early):
            relative = min(relative, RANGE_TOLERANCE * spread)
        usual_term = min(statistics.median_low(map(abs, early)), LARGEST_USUAL_TERM)
        return relative + CANCELLATION_TOLERANCE * max(usual_term, abs(stored))


def _describe(draw: Numbers | str) -> str:
    if isinstance(draw, str):
        return f"a failure: {draw}"
    return ", ".join(f"{name} = {number:.10g}" for name, number in draw.items())
