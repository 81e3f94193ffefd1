"""What `minimize` and `optimize` return."""

from collections.abc import Sequence
from typing import Any

from natgrad._display import html, text
from natgrad._display.text import cell
from natgrad._history import History
from natgrad.findings.front import Front, front_table, front_title
from natgrad.limit import Limit, decode_limit, describe_nearest
from natgrad.progress import decode_progress, describe_savings
from natgrad.trial import Trial, other_metrics
from natgrad.v1 import session_pb2

# These fields are about the best trial alone, so a display shows the front in their place.
_OF_THE_BEST = ("x", "fun", "limits")


class OptimizeResult(dict[str, Any]):
    """The result of a search. As in SciPy, each field is both an attribute and a key.

    `x` is the best point: a dict by name, or an array if `f` takes one. `fun` is its value, `trial`
    its trial, and `limits` are the limits that it lies close to.

    If no trial is feasible, `x`, `fun` and `trial` are None. `nearest` is then the trial that comes
    closest, and `limits` are the limits that it breaks.

    Only with several objectives, `front` has the trials that no other dominates. The best point is
    then the one among them that is best in the first objective.

    `status` and `message` say why the search stopped. `nfev` counts the evaluations of the whole
    session, including those of other workers and earlier runs.
    """

    x: Any
    fun: Any
    nfev: int
    success: bool
    status: str | None
    message: str
    trial: Trial | None
    nearest: Trial | None
    limits: list[Limit]
    session_name: str
    front: Front
    # The plots read this, since the server of `minimize` ends with the call. It is not a key.
    _history: History | None = None

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the result has no {name!r}; it has {list(self)}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return _result_text(self)

    def _repr_html_(self) -> str:
        return _result_html(self)

    def _keep_history(self, history: History) -> None:
        vars(self)["_history"] = history


def summarize(
    session: session_pb2.Session, best: Trial | None, nearest: Trial | None
) -> OptimizeResult:
    progress = decode_progress(session.progress)
    message = progress.stop_message + ("" if best else "; no trial is feasible")
    if nearest:
        message += f"; the {describe_nearest(session.progress)}"
    if savings := describe_savings(progress):
        message += f"; {savings}"
    return OptimizeResult(
        message=message,
        success=best is not None and progress.stop_reason != "all_equal",
        status=progress.stop_reason,
        fun=best.value if best else None,
        x=best.params if best else None,
        nfev=progress.evaluations,
        trial=best,
        nearest=nearest,
        limits=[decode_limit(limit) for limit in session.limits],
        session_name=session.id,
    )


def _result_text(result: OptimizeResult) -> str:
    front = result.get("front")
    hidden = ("trial", "nearest", "front", *(_OF_THE_BEST if front else ()))
    texts = {key: text.brief_repr(value) for key, value in result.items() if key not in hidden}
    if "limits" in texts:
        texts["limits"] = "; ".join(cell(limit) for limit in result.limits)
    if front:
        texts["front"] = repr(front)
    indent = "\n" + " " * 14
    return "\n".join(
        f"{key:>12}: {indent.join(shown.splitlines())}" for key, shown in texts.items() if shown
    )


def _result_html(result: OptimizeResult) -> str:
    front = result.get("front")
    tabled = (
        "message",
        "x",
        "trial",
        "nearest",
        "limits",
        "front",
        *(_OF_THE_BEST if front else ()),
    )
    return html.card(
        "OptimizeResult",
        html.note(cell(result.get("message", ""))),
        html.fields("field", {key: value for key, value in result.items() if key not in tabled}),
        front_html(front, len(front))
        if front
        else leader_html(result.get("trial"), result.get("nearest"), result.get("limits", ())),
    )


def front_html(front: Front, size: int) -> str:
    return html.note(front_title(front, size)) + html.table(*front_table(front))


def leader_html(best: Trial | None, nearest: Trial | None, limits: Sequence[Limit]) -> str:
    """Tables of the best trial, or else the nearest, and of the limits that matter there."""
    leader = best or nearest
    if leader is None:
        return ""
    heading = f"trial {leader.id}" if leader.feasible else f"nearest trial {leader.id} (infeasible)"
    rows = [[cell(limit)] for limit in limits[: html.MOST_ROWS]]
    if len(limits) > html.MOST_ROWS:
        rows.append([f"... {len(limits) - html.MOST_ROWS} more"])
    return (
        html.fields(heading, html.spread_out(leader.params))
        + html.fields("metric", other_metrics(leader))
        + html.table(["limits that may bind" if best else "broken limits"], rows)
    )
