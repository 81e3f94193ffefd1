"""`minimize`: opens a server and a session, runs the search, and closes what it opened."""

import atexit
import contextlib
import logging
import secrets
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from natgrad._local_server.scratch_folder import ScratchFolder
from natgrad._minimize.callback import Callback
from natgrad._minimize.ctrl_c import SECOND_PRESS_SECONDS, CtrlC, InterruptibleEvaluator
from natgrad._minimize.problem import Problem, read_problem
from natgrad._optimize.evaluator import Evaluator
from natgrad._optimize.loop import EXIT_SECONDS, has_given_result, optimize, read_result
from natgrad._plots.read_history import read_history
from natgrad._requests import spec as _spec
from natgrad._requests.designs import Points
from natgrad._transport.blocking import finish
from natgrad._transport.remote_session import RemoteSession
from natgrad.client import Client
from natgrad.errors import NatgradError, NotFoundError, invalid
from natgrad.optimize_result import OptimizeResult
from natgrad.private_server import Location, client_for, needs_private_server
from natgrad.session import Session
from natgrad.space import Parameter
from natgrad.v1 import session_pb2

logger = logging.getLogger("natgrad")

LIMITS = ("max_evaluations", "target", "max_duration", "max_stall")


def minimize(
    f: Callable[..., Any] | None = None,
    space: Mapping[str, Parameter] | ArrayLike | None = None,
    args: Any = (),
    *,
    x0: ArrayLike | Mapping[str, Any] | None = None,
    bounds: Any = None,
    enqueue: "Points | ArrayLike | None" = None,
    callback: Callable[..., Any] | None = None,
    max_evaluations: SupportsIndex | None = None,
    workers: SupportsIndex | None = None,
    executor: Any = None,
    progress: bool | None = None,
    max_failures: SupportsIndex | None = None,
    server: str | Client | None = None,
    name: str | None = None,
    data: Location | None = None,
    binary: Location | None = None,
    fun: Callable[..., Any] | None = None,
    **settings: Any,
) -> OptimizeResult:
    """Searches for the point at which `f` is least, and returns the best one found.

    `minimize(f, space)` calls `f(trial, *args)`, where `space` is a dict such as {"x": Real(0, 1)}
    and `trial["x"]` is a parameter's value. Without a budget, it runs until the search has
    converged.

    `minimize(f, x0, bounds=, constraints=)` calls `f(x, *args)` with an array, as SciPy does, and
    `fun` is SciPy's name for `f`. Its default budget is 500 evaluations for each variable.

    The search begins with `x0`. Before it come your own points in `enqueue`, which are as in
    `Session.enqueue`, or are arrays if `f` takes one. Resuming does not add them again.

    `max_evaluations` is the budget. `workers`, `executor`, `progress`, `max_failures` and what `f`
    may return are as in `Session.optimize`. Other keywords, such as `rules`, `derived`, `seed`,
    `direction`, `target`, `max_stall`, `stop_early` or `labels`, go to `Client.create_session`.

    With several `objectives`, such as {"mass": "minimize", "gain": "maximize"}, the result has the
    `front`, and the default budget is 500 evaluations for each variable in both forms.

    `callback(xk)` or `callback(intermediate_result)` gets the best point whenever results have
    come. It can stop the search by raising StopIteration or returning True.

    At Ctrl-C the call returns the best point so far, with `success` False. A second Ctrl-C raises.

    `server` is HOST:PORT or a client, and defaults to $NATGRAD_SERVER. Without one, the call starts
    a private server from the program `binary`, which keeps its results in the folder `data`. If
    `data` is not given, a new folder is made and is deleted at a normal end. After Ctrl-C or a
    crash that folder stays, and a message says how to continue from it.

    A second call with the same `data`, or the same `server` and `name`, resumes the search. It
    first evaluates a few stored points again, to check that `f` has not changed.
    """
    if f is not None and fun is not None:
        raise invalid("fun", "is another name for f, so give only one of them")
    settings["max_evaluations"] = max_evaluations
    problem = read_problem(fun if f is None else f, space, args, x0, bounds, settings)
    designs = [] if enqueue is None else problem.designs_of(enqueue)
    observer = None if callback is None else Callback(callback, problem)
    ctrl_c = CtrlC()
    evaluator = InterruptibleEvaluator(problem.function, workers, executor, ctrl_c)
    is_private = needs_private_server(server, data)
    if name is None:
        name = "minimize" if is_private else f"minimize-{secrets.token_hex(6)}"

    with ctrl_c, contextlib.ExitStack() as cleanup:
        has_results = has_finished = False
        if is_private and data is None:
            scratch = ScratchFolder()

            @cleanup.callback
            def close_scratch() -> None:
                if has_finished and not ctrl_c.was_pressed:
                    scratch.close(keep=False)
                elif has_results:
                    scratch.close(keep=True)
                else:
                    _keep_for_late_results(scratch, evaluator)

            data = scratch.path
        client = client_for(server, data, binary)
        if client is not server:
            cleanup.enter_context(client)
        with problem.naming_its_arguments():
            session = _open_session(client, name, problem, is_private)._twin._remote

        async def should_stop(latest: session_pb2.Progress) -> bool:
            if ctrl_c.was_pressed:  # The callback has caught the KeyboardInterrupt.
                raise KeyboardInterrupt
            return observer is not None and await observer.should_stop(session, latest)

        # Assume so until it is known, since a second Ctrl-C can come at any line.
        has_results = True
        result = None
        try:
            with ctrl_c.interrupting():
                if not ctrl_c.was_pressed:
                    search = optimize(
                        session,
                        evaluator,
                        progress,
                        max_failures,
                        checks_function=True,
                        should_stop=should_stop,
                        designs=designs,
                    )
                    result = finish(search)
        except Exception:
            has_results = is_private and _may_have_results(session)
            raise
        has_finished = result is not None
        if result is None:
            session = session.with_retry_timeout(EXIT_SECONDS)
            result = finish(_result_so_far(session))
            has_results = _may_have_results(session)
        with contextlib.suppress(NatgradError):  # Without a history, only the plots are lost.
            result._keep_history(finish(read_history(session)))

    if problem.array_size is not None:
        result.update(x=result.trial and problem.x_of(result.trial), nit=result.nfev)
    if ctrl_c.was_pressed:
        _mark_stopped(result, "interrupted", "interrupted by Ctrl-C")
        logger.warning(
            "natgrad.minimize was interrupted, and returns what it has. To end the program, press "
            "Ctrl-C again within %d seconds",
            SECOND_PRESS_SECONDS,
        )
    elif observer and observer.has_stopped:
        _mark_stopped(result, "callback", "stopped by the callback")
    return result


def _open_session(client: Client, name: str, problem: Problem, is_private: bool) -> Session:
    settings = dict(problem.settings)
    try:
        client.session(name)
    except NotFoundError:
        if default := problem.default_evaluations():
            settings["max_evaluations"] = default
    else:
        if is_private:
            return _resume_private_session(client, name, problem.space, settings)
    return client.create_session(name, problem.space, **settings)


def _resume_private_session(
    client: Client, name: str, space: Mapping[str, Parameter], settings: dict[str, Any]
) -> Session:
    """Joins the stored session. Its budget changes only where the program's arguments did."""
    given = _spec.encode_budget(*(settings.pop(limit, None) for limit in LIMITS))
    session = client.create_session(name, space, **settings)
    stored = finish(session._twin._remote.read())
    budget = stored.declared_budget if stored.HasField("declared_budget") else stored.budget
    if given.HasField("max_duration"):
        budget.ClearField("max_duration")  # Merging would mix the two times' seconds and nanos.
    budget.MergeFrom(given)
    finish(
        session._twin._remote.update(
            session_pb2.Session(declared_budget=budget), ["declared_budget"]
        )
    )
    session.release_leases()
    return session


def _keep_for_late_results(scratch: ScratchFolder, evaluator: Evaluator) -> None:
    """Keeps a folder without results until the evaluations that still run have ended.

    The outbox saves a late result for the session in this folder, and no other session can take it.
    """

    def close_if_decided(_: object = None) -> None:
        have_ended = all(future.done() for future in evaluator.left_running)
        if any(has_given_result(evaluator, *each) for each in evaluator.left_running.items()):
            scratch.close(keep=True)
        elif have_ended:
            scratch.close(keep=False)

    atexit.register(scratch.close, keep=False)
    for future in evaluator.left_running:
        future.add_done_callback(close_if_decided)
    close_if_decided()


async def _result_so_far(session: RemoteSession) -> OptimizeResult:
    try:
        return await read_result(session)
    except NatgradError as error:
        raise KeyboardInterrupt("the best result so far could not be read") from error


def _mark_stopped(result: OptimizeResult, status: str, cause: str) -> None:
    message = f"{cause} after {result.nfev} evaluation{'' if result.nfev == 1 else 's'}"
    if result.trial is None and result.nfev:
        message += "; no trial is feasible"
    result.update(success=False, status=status, message=message)


def _may_have_results(session: RemoteSession) -> bool:
    try:
        return finish(session.read()).progress.completed > 0
    except NatgradError:
        return True
