"""Reads what a plot shows from the `source` that the user gave, and checks the names in it."""

from collections.abc import Collection, Sequence

from natgrad import _arguments as check
from natgrad._history import History
from natgrad._plots.read_history import KEPT_VARIABLES, read_history
from natgrad._transport.blocking import finish
from natgrad._transport.remote_session import RemoteSession
from natgrad.async_session import AsyncSession
from natgrad.errors import NotFoundError, invalid
from natgrad.findings.front import Front
from natgrad.optimize_result import OptimizeResult
from natgrad.session import Session
from natgrad.trial import Trial

Source = Session | AsyncSession | OptimizeResult

DEFAULT_PANELS = 12
MOST_PANELS = 60


def history_of(source: Source, variables: Sequence[str]) -> History:
    if not isinstance(source, OptimizeResult):
        return finish(read_history(remote_of(source), variables))
    if source._history is None:
        raise invalid("source", "this result holds no history, so plot its session")
    return source._history


def front_of(source: Source) -> Front | None:
    """None if there is only one objective."""
    if isinstance(source, OptimizeResult):
        return source.get("front")
    remote = remote_of(source)
    return finish(remote.front()) if remote.several_objectives else None


def leaders_of(history: History, front: Front | None) -> list[Trial]:
    """The trials that stand out in a plot: the front's members, or else the best trial."""
    return front or ([history.best] if history.best else [])


def remote_of(source: object) -> RemoteSession:
    if isinstance(source, Session):
        return source._twin._remote
    if isinstance(source, AsyncSession):
        return source._remote.without_event_loop()
    raise check.expected("source", "a session, or the result of minimize", source)


def names_in(field: str, given: str | Sequence[str] | None) -> list[str] | None:
    if given is None:
        return None
    names = [given] if isinstance(given, str) else check.listed(field, given)
    if not 1 <= len(names) <= MOST_PANELS:
        raise invalid(field, f"has {len(names)} names; it must have from 1 to {MOST_PANELS}")
    return [check.text(field, name) for name in names]


def require_among(field: str, names: list[str], known: Collection[str], hint: str = "") -> None:
    for name in names:
        if name not in known:
            some = ", ".join(map(repr, list(known)[:DEFAULT_PANELS]))
            more = ", ..." if len(known) > DEFAULT_PANELS else ""
            raise NotFoundError(f"{field}: there is no {name!r} among {some}{more}{hint}", field)


def variables_hint(source: Source, history: History) -> str:
    if isinstance(source, OptimizeResult) and history.variable_count > KEPT_VARIABLES:
        return f". A result keeps the first {KEPT_VARIABLES} variables, and a session has all"
    return ""
