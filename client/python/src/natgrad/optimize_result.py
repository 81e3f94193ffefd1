"""What `minimize` and `optimize` return."""

from typing import TYPE_CHECKING, Any

from natgrad import _display
from natgrad.limit import Limit, decode_limit, describe_nearest
from natgrad.progress import decode_progress
from natgrad.trial import Trial
from natgrad.v1 import session_pb2

if TYPE_CHECKING:
    from natgrad._history import History


class OptimizeResult(dict[str, Any]):
    """As SciPy's: each field is both an attribute and a key.

    `x` holds the best parameters by name, or is an array if `f` takes one. Without a feasible
    trial, `x`, `fun` and `trial` are None, and `nearest` is the trial that misses its `limits` by
    the least. With one, `limits` are those that may bind. `nfev` counts the whole session, so also
    other workers and earlier runs.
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
    # For the plots, since the server of `minimize` ends with the call. It is not one of the keys.
    _history: "History | None" = None

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the result has no {name!r}; it has {list(self)}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return _display.result_text(self)

    def _repr_html_(self) -> str:
        return _display.result_html(self)

    def _keep_history(self, history: "History") -> None:
        vars(self)["_history"] = history


def summarize(
    session: session_pb2.Session, best: Trial | None, nearest: Trial | None
) -> OptimizeResult:
    progress = decode_progress(session.progress)
    message = progress.stop_message + ("" if best else "; no trial is feasible")
    return OptimizeResult(
        message=f"{message}; the {describe_nearest(session.progress)}" if nearest else message,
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
