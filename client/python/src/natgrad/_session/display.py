"""A session's display in a notebook. Unlike the other displays, it has to ask the server."""

from natgrad._display import html
from natgrad._display.text import cell
from natgrad._requests.goal import directions_of, thresholds_of
from natgrad._transport.blocking import finish
from natgrad._transport.connection import Connection
from natgrad._transport.remote_session import RemoteSession
from natgrad._trial_list import MOST_TRIALS
from natgrad.errors import NatgradError
from natgrad.findings.front import decode_front
from natgrad.limit import decode_limit
from natgrad.optimize_result import front_html, leader_html
from natgrad.progress import decode_progress, describe_saved
from natgrad.v1 import front_pb2, service_pb2, session_pb2

# A display tries each call once, for at most this long, so an outage cannot hold up a notebook.
WAIT_SECONDS = 2.0


def session_html(session: RemoteSession) -> str:
    connection = session.without_event_loop().connection
    title = f"Session {cell(session.name)} at {cell(connection.address)}"
    request = service_pb2.GetSessionRequest(session_id=session.name)
    try:
        state = finish(
            connection.call_once("GetSession", request, session_pb2.Session, WAIT_SECONDS)
        )
        if session.uid and state.uid != session.uid:
            return html.card(title, html.note("It was deleted, and another now has its name"))
        findings = (
            _front(session, connection) if state.progress.front_size else _leader(session, state)
        )
    except NatgradError as error:
        return html.card(title, html.note(f"Its state could not be read: {cell(error)}"))
    return html.card(
        title,
        html.fields("progress", _facts(state)),
        html.table(["rule"], [[cell(rule)] for rule in state.spec.rules[: html.MOST_ROWS]]),
        html.fields("label", dict(sorted(state.labels.items()))),
        findings,
    )


def _leader(session: RemoteSession, state: session_pb2.Session) -> str:
    best = session.decode(state.best_trial) if state.HasField("best_trial") else None
    limits = [decode_limit(limit) for limit in state.limits]
    return leader_html(best, session.nearest_of(state), limits)


def _front(session: RemoteSession, connection: Connection) -> str:
    request = front_pb2.GetFrontRequest(
        session_id=session.name, session_uid=session.uid, page_size=MOST_TRIALS, spread=True
    )
    page = finish(connection.call_once("GetFront", request, front_pb2.Front, WAIT_SECONDS))
    return front_html(decode_front([page], session.decode, session.spec.noisy), page.size)


def _facts(state: session_pb2.Session) -> dict[str, object]:
    progress, goal = decode_progress(state.progress), state.spec.objectives
    budget = state.budget.max_evaluations
    facts: dict[str, object] = {
        "state": f"{progress.state}: {progress.stop_message}".removesuffix(": "),
        "goal": ", ".join(f"{direction} {name}" for name, direction in directions_of(goal).items()),
    }
    facts |= {f"threshold of {name}": level for name, level in thresholds_of(goal).items()}
    if len(goal) == 1:
        facts["best value"] = "none yet" if progress.best_value is None else progress.best_value
    if len(goal) == 1 and (estimate := progress.best_estimate):
        facts["results at the best point"] = estimate.results
        if estimate.standard_error is not None:
            facts["standard error"] = f"{estimate.standard_error:.3g}"
    facts["evaluations"] = f"{progress.evaluations:,}" + (f" of {budget:,}" if budget else "")
    if state.budget.HasField("max_stall"):
        facts["without a gain"] = f"{progress.stall:,} of {state.budget.max_stall:,}"
    for name in ("running", "failed", "abandoned", "retracted", "imported"):
        if count := getattr(progress, name):
            facts[name] = f"{count:,}"
    if state.spec.stop_early or progress.stopped_early:
        facts["stopped early"] = f"{progress.stopped_early:,}"
    if saved := describe_saved(progress):
        facts["saved"] = saved
    return facts | {"algorithm": state.chosen_algorithm, "seed": state.spec.seed}
