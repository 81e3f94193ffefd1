"""Checks that the function of a resumed session is the one that gave its stored results.

A function's globals, closure and input files cannot be digested reliably, so the check evaluates
stored points again. Those evaluations are neither counted nor stored.
"""

import contextlib
import logging
import math
import statistics
from typing import TYPE_CHECKING

from natgrad._slots import Slots, outcome_of
from natgrad.errors import EvaluationError, FailedPreconditionError
from natgrad.trial import Trial
from natgrad.v1 import session_pb2, trial_pb2

if TYPE_CHECKING:
    from natgrad.async_session import AsyncSession

logger = logging.getLogger("natgrad")

Numbers = dict[str, float]

# The typical trial has the median value of this many first ones. Far from the optimum, nearly
# every term of a function matters.
EARLY_TRIALS = 9
# Another processor or library changes the last digits, and single precision has seven.
RELATIVE_TOLERANCE = 1e-6
# A number near zero is often a difference, whose rounding error has the size of its typical terms.
CANCELLATION_TOLERANCE = 1e-12
# A noisy function has changed if the stored number is still so many standard deviations from the
# mean after so many draws. By Student's t, fewer than 1 in 1,000 unchanged functions are.
STANDARD_DEVIATIONS = 6
MOST_DRAWS = 8
MOST_INTERRUPTIONS = 10
LONGEST_WAIT_SECONDS = 1.0


async def check_function(session: "AsyncSession", slots: Slots) -> None:
    """Raises if the function no longer gives the results of a typical trial and of the best."""
    stored = await session._read()
    if not stored.progress.completed:
        return
    early = sorted(await _early_trials(session), key=lambda trial: trial.value)
    if not early:
        return
    typical, best = early[len(early) // 2], stored.best_trial
    check = _Check(session, slots, stored.spec, typical)
    is_exact = await check.compare(typical) and not stored.spec.noisy
    # Under noise the best trial is a lucky draw, which the same function would not repeat.
    if is_exact and best.id not in (0, typical.id) and not best.imported:
        await check.compare(best)


async def _early_trials(session: "AsyncSession") -> list[trial_pb2.Trial]:
    """Without imported ones, which may come from a coarser model on purpose."""
    trials: list[trial_pb2.Trial] = []
    async with contextlib.aclosing(session._pages("state = completed")) as pages:
        async for page in pages:
            trials.extend(trial for trial in page if not trial.imported)
            if len(trials) >= EARLY_TRIALS:
                break
    return trials[:EARLY_TRIALS]


class _Check:
    def __init__(
        self,
        session: "AsyncSession",
        slots: Slots,
        spec: session_pb2.Spec,
        typical: trial_pb2.Trial,
    ) -> None:
        self._session = session
        self._slots = slots
        self._spec = spec
        self._typical = self._goal_numbers(typical)

    async def compare(self, trial: trial_pb2.Trial) -> bool:
        """Whether the function repeats the stored result, rather than scatter around it."""
        logger.info("evaluating trial %d again, to see whether f has changed", trial.id)
        stored = self._goal_numbers(trial)
        draws: list[Numbers | str] = []
        while len(draws) < MOST_DRAWS:
            draws.append(await self._draw(self._session._decode(trial)))
            if self._agree(stored, [draws[-1]]):
                return True
            if self._agree(stored, draws):
                return False
            if len(draws) == 2 and draws[0] == draws[1] and not self._spec.noisy:
                break
        raise FailedPreconditionError(
            f"f is not the function that gave the results of session {self._session.name!r}: "
            f"trial {trial.id} gave {_describe(stored)}, and now gives {_describe(draws[-1])}\n"
            "Nothing was stored. Undo the change to resume, or pass another `name` or `data` to "
            "start anew. To go on with the old results all the same, call the session's `optimize`",
            "f",
        )

    async def _draw(self, trial: Trial) -> Numbers | str:
        """The goal's numbers, or the reason why there are none."""
        for _ in range(MOST_INTERRUPTIONS):
            pending = self._slots.start(trial)
            while not pending.done():
                await self._slots.wait([pending], LONGEST_WAIT_SECONDS)
            outcome = outcome_of(pending, trial)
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
        return numbers | {f"constraints[{i}]": x for i, x in enumerate(result.constraints)}

    def _agree(self, stored: Numbers, draws: list[Numbers | str]) -> bool:
        usable = [
            draw
            for draw in draws
            if isinstance(draw, dict)
            and draw.keys() == stored.keys()
            and all(map(math.isfinite, draw.values()))
        ]
        return bool(usable) and all(
            self._is_among(name, number, [draw[name] for draw in usable])
            for name, number in stored.items()
        )

    def _is_among(self, name: str, stored: float, draws: list[float]) -> bool:
        rounding = RELATIVE_TOLERANCE * abs(stored)
        rounding += CANCELLATION_TOLERANCE * abs(self._typical[name])
        noise = STANDARD_DEVIATIONS * statistics.stdev(draws) if len(draws) > 1 else 0
        return abs(stored - statistics.mean(draws)) <= rounding + noise


def _describe(draw: Numbers | str) -> str:
    if isinstance(draw, str):
        return f"a failure: {draw}"
    return ", ".join(f"{name} = {number:.10g}" for name, number in draw.items())
