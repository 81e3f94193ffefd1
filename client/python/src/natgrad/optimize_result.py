"""What `minimize` and `optimize` return."""

from typing import Any

from natgrad.progress import Progress
from natgrad.trial import Trial


class OptimizeResult(dict[str, Any]):
    """As SciPy's: each field is both an attribute and a key.

    `x` holds the best parameters by name. Without a feasible trial, `x`, `fun` and `trial` are
    None. `nfev` counts the whole session, so also other workers and earlier runs.
    """

    x: Any
    fun: Any
    nfev: int
    success: bool
    status: str | None
    message: str
    trial: Trial | None
    session_name: str

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the result has no {name!r}; it has {list(self)}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        return "\n".join(f"{key:>12}: {value!r}" for key, value in self.items() if key != "trial")


def summarize(session_name: str, progress: Progress, best: Trial | None) -> OptimizeResult:
    return OptimizeResult(
        message=progress.stop_message + ("" if best else "; no trial is feasible"),
        success=best is not None and progress.stop_reason != "all_equal",
        status=progress.stop_reason,
        fun=best.value if best else None,
        x=best.params if best else None,
        nfev=progress.evaluations,
        trial=best,
        session_name=session_name,
    )
