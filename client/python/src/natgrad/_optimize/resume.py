"""Checks that the function of a resumed session is the one that gave its stored results.

A function's globals, closure and input files cannot be digested reliably, so the check evaluates
stored points again. Those evaluations are neither counted nor stored.
"""

import contextlib
import logging
import math
import re
import statistics

from natgrad._optimize.evaluator import Evaluator
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import EvaluationError, FailedPreconditionError
from natgrad.trial import Trial
from natgrad.v1 import session_pb2, trial_pb2

logger = logging.getLogger("natgrad")

# The objectives and the constraints of one result, by name.
Numbers = dict[str, float]

# The constants below are choices that were not tuned, and each comment gives the reasoning. Tighter
# values refuse an unchanged function more often, and looser ones miss more changes.

# The typical trial has the median value among this many first trials. It is checked because, far
# from the optimum, nearly every term of a function affects the value.
EARLY_TRIALS = 9
# Another processor or library changes the last digits, and single precision has only seven.
RELATIVE_TOLERANCE = 1e-6
# If all results agree in their leading digits, as total energies do, the tolerance is this share of
# their range instead.
RANGE_TOLERANCE = 1e-4
# This applies to an imported number, which may have been rounded, and to a solver that starts from
# its previous solution.
LOOSE_TOLERANCE = 1e-3
# A number near zero is often a difference, whose rounding error is in proportion to its terms. The
# terms are taken to be of the size of the early results, up to a cap that leaves out penalties.
CANCELLATION_TOLERANCE = 1e-12
LARGEST_USUAL_TERM = 1e6
# Repeated evaluations (draws) of a noisy function agree with a stored number if it lies within some
# standard deviations of their mean. Each draw allows half a deviation more, so that a few draws
# cannot excuse a real change. With 8 draws the limit is 4, which Gaussian noise exceeds once in 200
# times by Student's t. The limit for constraints is twice as wide, because there may be many.
DEVIATIONS_PER_DRAW = 0.5
MOST_DRAWS = 8
# A function that gives this many equal draws is taken to have no noise.
EQUAL_DRAWS = 5
MOST_INTERRUPTIONS = 10
LONGEST_WAIT_SECONDS = 1.0


async def check_function(session: RemoteSession, evaluator: Evaluator) -> None:
    """Raises if the function no longer gives the results of a typical trial and of the best."""
    stored = await session.read()
    if not stored.progress.completed:
        return
    early = await _early_trials(session)
    if not early:  # The trials were all stopped early, or were retracted a moment ago.
        return
    by_value = sorted({trial.value: trial for trial in early}.values(), key=lambda t: t.value)
    typical, best = by_value[(len(by_value) - 1) // 2], stored.best_trial
    check = _Check(session, evaluator, stored.spec, early)
    is_exact = await check.compare(typical) and not stored.spec.noisy
    # Under noise the best trial is a lucky draw, which the same function would not repeat.
    second = best if is_exact else next((t for t in early if t.id != typical.id), typical)
    if second.id not in (0, typical.id) and second.imported == typical.imported:
        await check.compare(second)


async def _early_trials(session: RemoteSession) -> list[trial_pb2.Trial]:
    """The first trials that have a value. Imported ones are used only if there are no others.

    A retracted trial is not completed, so a corrected function need not repeat its result.
    """
    own: list[trial_pb2.Trial] = []
    imported: list[trial_pb2.Trial] = []
    async with contextlib.aclosing(session.pages("state = completed")) as pages:
        async for page in pages:
            full = [trial for trial in page if not trial.stopped_early]
            own.extend(trial for trial in full if not trial.imported)
            imported = imported or [trial for trial in full if trial.imported]
            if len(own) >= EARLY_TRIALS:
                break
    return (own or imported)[:EARLY_TRIALS]


def _told_goal_metrics(spec: session_pb2.Spec, early: list[trial_pb2.Trial]) -> list[str]:
    """The metrics of the goal, with each derived one replaced by the metrics that it mentions.

    Only the server can compute a derived value, and the check sends it no result.
    """
    known = sorted({name for trial in early for name in trial.metrics}.union(spec.derived))
    names = [each.metric for each in spec.objectives] + [each.metric for each in spec.constraints]
    for name in names:  # The list grows as it is read.
        if formula := spec.derived.get(name):
            names += [
                each
                for each in known
                if each not in names and re.search(rf"(?<!\w){re.escape(each)}(?!\w)", formula)
            ]
    return [name for name in names if name not in spec.derived]


class _Check:
    """Compares new evaluations of stored points with their stored results."""

    def __init__(
        self,
        session: RemoteSession,
        evaluator: Evaluator,
        spec: session_pb2.Spec,
        early: list[trial_pb2.Trial],
    ) -> None:
        self._session = session
        self._evaluator = evaluator
        self._spec = spec
        self._metrics = _told_goal_metrics(spec, early)
        self._early = sorted(early, key=lambda trial: trial.value)
        self._early_numbers = list(map(self._goal_numbers, early))

    async def compare(self, trial: trial_pb2.Trial) -> bool:
        """Raises if the function no longer gives the trial's result.

        Returns True if the first draw repeats the result, and False if the draws only scatter
        around it, or if the function stops the trial by a rule of its own.
        """
        logger.info("evaluating trial %d again, to see whether f has changed", trial.id)
        draws: list[Numbers | str] = []
        while len(draws) < MOST_DRAWS:
            if (draw := await self._draw(self._session.decode(trial))) is None:
                return False
            draws.append(draw)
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
        """Whether a point's result depends on the point before it, as with a warm start."""
        better, middling, worse = (self._early[i] for i in (0, len(self._early) // 2, -1))
        order = (better, middling, worse, middling)
        draws = [await self._draw(self._session.decode(trial)) for trial in order]
        return draws[1] != draws[3]

    async def _draw(self, trial: Trial) -> Numbers | str | None:
        """Evaluates the trial once. Returns its numbers, why it failed, or None if it stopped."""
        for _ in range(MOST_INTERRUPTIONS):
            pending = self._evaluator.start(trial)
            while not pending.done():
                await self._evaluator.wait([pending], LONGEST_WAIT_SECONDS)
            outcome = self._evaluator.outcome(pending, trial)
            self._evaluator.forget(pending)
            result = outcome.message(trial)
            if outcome.is_programming_error:
                raise EvaluationError(f"f is broken:\n{outcome.error}")
            if result.HasField("failure"):
                return result.failure
            if not result.HasField("interruption"):
                return None if result.stopped_early else self._goal_numbers(result)
            await self._evaluator.wait([], outcome.retry_delay)
        raise EvaluationError(f"trial {trial.id} cannot be evaluated again: {result.interruption}")

    def _goal_numbers(self, result: trial_pb2.Trial | trial_pb2.Result) -> Numbers:
        """The objectives and the constraints. Other metrics may be timings, or may be new."""
        objective = self._spec.objectives[0].metric
        numbers = {name: result.metrics[name] for name in self._metrics if name in result.metrics}
        if objective not in self._spec.derived:
            if result.HasField("value"):
                numbers[objective] = result.value
            elif result.residuals:
                numbers[objective] = sum(residual * residual for residual in result.residuals)
        numbers |= {f"constraints[{i}]": x for i, x in enumerate(result.constraints)}
        # A formula such as if(c, a, b) may not need a metric, which can then be missing or NaN.
        return {name: x for name, x in numbers.items() if math.isfinite(x)}

    def _agree(self, trial: trial_pb2.Trial, draws: list[Numbers | str], loosely: bool) -> bool:
        stored = self._goal_numbers(trial)
        usable = [draw for draw in draws if isinstance(draw, dict) and draw.keys() == stored.keys()]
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
        """The difference from `stored` that rounding errors can explain."""
        early = [numbers[name] for numbers in self._early_numbers if name in numbers] or [stored]
        relative = RELATIVE_TOLERANCE * abs(stored)
        if spread := max(early) - min(early):
            relative = min(relative, RANGE_TOLERANCE * spread)
        usual_term = min(statistics.median_low(map(abs, early)), LARGEST_USUAL_TERM)
        return relative + CANCELLATION_TOLERANCE * max(usual_term, abs(stored))


def _describe(draw: Numbers | str) -> str:
    if isinstance(draw, str):
        return f"a failure: {draw}"
    return (
        ", ".join(f"{name} = {number:.10g}" for name, number in draw.items()) or "no finite number"
    )
