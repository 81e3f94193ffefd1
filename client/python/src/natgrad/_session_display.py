"""A session's display in a notebook. Unlike the other displays, it has to ask the server."""

from natgrad._display import html
from natgrad._display.text import cell
from natgrad._transport.blocking import finish
from natgrad._transport.remote_session import RemoteSession
from natgrad.errors import NatgradError
from natgrad.limit import decode_limit
from natgrad.optimize_result import leader_html
from natgrad.progress import decode_progress
from natgrad.v1 import service_pb2, session_pb2

# A display makes one attempt of at most this long, so that an outage does not hold up the notebook.
WAIT_SECONDS = 2.0


def session_html(session: RemoteSession) -> str:
    connection = session.without_event_loop().connection
    title = f"Session {cell(session.name)} at {cell(connection.address)}"
    request = service_pb2.GetSessionRequest(session_id=session.name)
    try:
        state = finish(
            connection.call_once("GetSession", request, session_pb2.Session, WAIT_SECONDS)
        )
    except NatgradError as error:
        return html.card(title, html.note(f"Its state could not be read: {cell(error)}"))
    if session.uid and state.uid != session.uid:
        return html.card(title, html.note("It was deleted, and another now has its name"))
    best = session.decode(state.best_trial) if state.HasField("best_trial") else None
    limits = [decode_limit(limit) for limit in state.limits]
    return html.card(
        title,
        html.fields("progress", _facts(state)),
        html.table(["rule"], [[cell(rule)] for rule in state.spec.rules[: html.MOST_ROWS]]),
        html.fields("label", dict(sorted(state.labels.items()))),
        leader_html(best, session.nearest_of(state), limits),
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
    if state.budget.HasField("max_stall"):
        facts["without a gain"] = f"{progress.stall:,} of {state.budget.max_stall:,}"
    for name in ("running", "failed", "abandoned", "retracted", "imported"):
        if count := getattr(progress, name):
            facts[name] = f"{count:,}"
    return facts | {"algorithm": state.chosen_algorithm, "seed": state.spec.seed}
