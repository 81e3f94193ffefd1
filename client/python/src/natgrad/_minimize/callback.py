"""Calls the `callback` of `minimize`, in either of SciPy's forms."""

import copy
import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from natgrad import _arguments as check
from natgrad._minimize.problem import Problem
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import UnavailableError, invalid
from natgrad.optimize_result import OptimizeResult
from natgrad.trial import Trial
from natgrad.v1 import session_pb2


class Callback:
    """The user's callback. The loop calls it from its own thread, so no two calls overlap."""

    def __init__(self, function: Any, problem: Problem) -> None:
        self.has_stopped = False
        self._function: Callable[..., Any] = function
        self._takes_result = _takes_result(function)
        self._problem = problem
        self._evaluations: int | None = None
        # The leader is the best trial, or else the nearest. It is read again only when it changes.
        self._leader: Trial | None = None
        self._leader_key: object = None
        self._worst_value = math.inf

    async def should_stop(self, session: RemoteSession, progress: session_pb2.Progress) -> bool:
        """Calls the callback if results have come, and returns whether it asks to stop."""
        if self.has_stopped:  # An outage has delayed the stop.
            return True
        earlier, self._evaluations = self._evaluations, progress.evaluations
        if earlier is None or earlier == progress.evaluations:
            return False
        try:
            await self._read_leader(session, progress)
        except UnavailableError:
            self._evaluations = earlier  # The loop waits for the server, and then comes back here.
            return False
        if self._leader is not None:
            self.has_stopped = self._call(copy.deepcopy(self._leader), progress.evaluations)
        return self.has_stopped

    async def _read_leader(self, session: RemoteSession, progress: session_pb2.Progress) -> None:
        key = (progress.best_trial_id, progress.best_value, progress.nearest_trial_id)
        if key != self._leader_key:
            state = await session.read()
            self._leader = await session.best_of(state) or session.nearest_of(state)
            self._leader_key = key
            maximizes = state.spec.objectives[0].direction == session_pb2.DIRECTION_MAXIMIZE
            self._worst_value = -math.inf if maximizes else math.inf

    def _call(self, leader: Trial, evaluations: int) -> bool:
        x = self._problem.x_of(leader)
        # A callback that stops at a good value must not stop at a point that breaks a limit.
        value = leader.value if leader.feasible else self._worst_value
        result = OptimizeResult(x=x, fun=value, nfev=evaluations, nit=evaluations, trial=leader)
        try:
            if self._takes_result:
                answer = self._function(intermediate_result=result)
            else:
                answer = self._function(x)
        except StopIteration:
            return True
        # Only True stops, since a callback such as `lambda x: log.write(...)` returns a count.
        return answer is True or answer is np.True_


def _takes_result(function: Any) -> bool:
    """Whether the callback takes a result. As in SciPy, the name of its parameter decides."""
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise check.expected("callback", "a plain function", function)
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have none.
        return False
    if set(signature.parameters) == {"intermediate_result"}:
        return True
    try:
        signature.bind(None)
    except TypeError:
        raise invalid(
            "callback",
            f"takes {signature}. Write callback(xk) or callback(intermediate_result)",
        ) from None
    return False
