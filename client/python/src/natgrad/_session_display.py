"""A session's display in a notebook, which is the only one that asks the server."""

from typing import TYPE_CHECKING

from natgrad import _html
from natgrad._blocking import finish
from natgrad._display import leader_html
from natgrad._text import cell
from natgrad.errors import NatgradError
from natgrad.limit import decode_limit
from natgrad.progress import decode_progress
from natgrad.v1 import service_pb2, session_pb2

if TYPE_CHECKING:
    from natgrad.async_session import AsyncSession

# A display waits no longer for the server, and does not try again.
WAIT_SECONDS = 2.0


def session_html(session: "AsyncSession") -> str:
    connection = session._without_event_loop()._connection
    title = f"Session {cell(session.name)} at {cell(connection.address)}"
    request = service_pb2.GetSessionRequest(session_id=session.name)
    try:
        state = finish(
            connection.call_once("GetSession", request, session_pb2.Session, WAIT_SECONDS)
        )
    except NatgradError as error:
        return _html.card(title, _html.note(f"Its state could not be read: {cell(error)}"))
    if session._uid and state.uid != session._uid:
        return _html.card(title, _html.note("It was deleted, and another now has its name"))
    best = session._decode(state.best_trial) if state.HasField("best_trial") else None
    limits = [decode_limit(limit) for limit in state.limits]
    return _html.card(
        title,
        _html.fields("progress", _facts(state)),
        leader_html(best, session._nearest_of(state), limits),
    )


def _facts(state: session_pb2.Session) -> dict[str, object]:
    progress, goal = decode_progress(state.progress), state.spec.objectives[0]
    direction = "maximize" if goal.direction == session_pb2.DIRECTION_MAXIMIZE else "minimize"
    budget = state.budget.max_evaluations
    facts: dict[str, object] = {
        "state": f"{progress.state}: {progress.stop_message}".removesuffix(": "),
        "goal": f"{direction} {goal.metric}",
        "best value": "none yet" if progress.best_value is None else progress.best_value,
    }
    if estimate := progress.best_estimate:
        facts["results at the best point"] = estimate.results
        if estimate.standard_error is not None:
            facts["standard error"] = f"{estimate.standard_error:.3g}"
    facts["evaluations"] = f"{progress.evaluations:,}" + (f" of {budget:,}" if budget else "")
    for name in ("running", "failed", "abandoned", "imported"):
        if count := getattr(progress, name):
            facts[name] = f"{count:,}"
    return facts | {"algorithm": state.chosen_algorithm, "seed": state.spec.seed}
