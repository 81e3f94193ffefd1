"""The progress bar of `optimize`."""

import sys

from tqdm import tqdm

from natgrad.limit import describe_nearest
from natgrad.v1 import session_pb2


class ProgressBar:
    """Shows the progress of the whole session, including the work of other programs."""

    def __init__(self, session: session_pb2.Session, wanted: bool | None) -> None:
        notebook = _in_notebook()
        if wanted is None:
            wanted = notebook or (sys.stderr is not None and sys.stderr.isatty())
        self._bar = None
        if wanted:
            self._bar = tqdm(
                desc="".join(filter(str.isprintable, session.id)),
                total=session.budget.max_evaluations or None,
                initial=session.progress.evaluations,
                unit=" trials",
                miniters=0,
                dynamic_ncols=True,
                file=sys.stdout if notebook else sys.stderr,  # Notebooks paint stderr red.
            )

    def show(self, progress: session_pb2.Progress) -> None:
        if self._bar is None:
            return
        notes = [f"best {progress.best_value:.6g}"] if progress.HasField("best_value") else []
        if progress.front_size:
            notes = [f"{progress.front_size} on the front"]
        if nearest := describe_nearest(progress):
            notes.append(f"none feasible, {nearest}")
        if stopped := progress.curves.stopped_early:
            notes.append(f"{stopped} stopped early")
        if progress.failed:
            notes.append(f"{progress.failed} failed")
        if progress.state == session_pb2.SESSION_STATE_PAUSED:
            notes.append("paused")
        self._bar.set_postfix_str(", ".join(notes), refresh=False)
        self._bar.update(progress.evaluations - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
