"""Decides which evaluations a signal such as Ctrl-C may have cut short.

Ctrl-C at a terminal goes to the whole process group, so also to the simulators that `f` has
started. `f` may then return a penalty or read a stale file, at once or minutes later. So an
evaluation during which the group got a signal is not trusted, unless the signal provably missed it:
it ran in a thread of this process, which had no child process that the signal could reach. Another
process is either in the group, or may be behind a launcher such as mpirun that passes signals on.

A signal to this process alone, as from `kill -INT`, reaches no evaluation.
"""

import contextlib
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

from natgrad._optimize.evaluation import Outcome, current_process
from natgrad._optimize.signal_witness import SignalWitness

if sys.platform != "win32":
    import resource

# Asking the witness takes tens of microseconds, which would slow the search of a quick formula.
# So it is not asked after an evaluation that was shorter than this and saw no child process end.
# At KeyboardInterrupt it is asked for those too.
BRIEF_SECONDS = 0.001


@dataclass(slots=True, eq=False)
class Exposure:
    """What is known of the signals during one evaluation. The counts are the witness's."""

    usage_at_start: object
    # The signals up to this count came before the evaluation.
    count_at_start: int
    # The signals up to this count could not reach a thread of this process.
    count_harmless_to_threads: int = 0
    count_at_end: int | None = None
    was_brief: bool = False
    is_unknown: bool = False


class SignalWatch:
    """Follows the evaluations of one `optimize`. Its witness starts with the first of them."""

    def __init__(self) -> None:
        # A handler of the program's own may end the simulators, or tell `f` to give up.
        self._has_own_handler = signal.getsignal(signal.SIGINT) is not signal.default_int_handler
        self._witness: SignalWitness | None = None
        self._latest_usage = _usage_of_ended_children()

    def begin(self) -> Exposure:
        if self._witness is None:
            self._witness = SignalWitness()
        return Exposure(self._latest_usage, self._witness.last_count)

    def end(self, exposure: Exposure, seconds: float) -> None:
        """Any thread may call this once the evaluation has ended. Only the first call counts."""
        if exposure.count_at_end is not None:
            return
        assert self._witness is not None
        usage = self._latest_usage = _usage_of_ended_children()
        is_brief = exposure.was_brief = seconds < BRIEF_SECONDS and usage == exposure.usage_at_start
        exposure.count_at_end = self._witness.last_count if is_brief else self._witness.count()

    def note_keyboard_interrupt(self, exposures: list[Exposure]) -> None:
        """Learns what the signal could reach. Call it before natgrad ends its own processes."""
        if self._witness is None:
            return
        count = self._witness.count()
        witness_id = self._witness.process_id
        has_children = _may_have_children_in_group(other_than=witness_id)
        usage = (
            _usage_of_ended_children()
        )  # Second, so that a child that ends is in one of the two.
        for exposure in exposures:
            if exposure.was_brief:
                exposure.count_at_end = count
            if witness_id is None:
                exposure.is_unknown = True
            elif self._has_own_handler:
                # If the group got no signal, nothing tells which evaluations had ended before it.
                exposure.is_unknown = count == exposure.count_at_start
            elif not has_children and usage == exposure.usage_at_start:
                exposure.count_harmless_to_threads = count

    def may_be_cut_short(self, exposure: Exposure, outcome: Outcome) -> bool:
        """Judges an evaluation that has ended."""
        self.end(exposure, outcome.seconds)
        count = exposure.count_at_end or 0
        if exposure.is_unknown:
            return True
        if count == exposure.count_at_start:
            return False
        return outcome.process != current_process() or count > exposure.count_harmless_to_threads

    def close(self) -> None:
        if self._witness is not None:
            self._witness.close()


def _usage_of_ended_children() -> object:
    """A value that changes whenever this process collects the exit status of a child."""
    return None if sys.platform == "win32" else resource.getrusage(resource.RUSAGE_CHILDREN)


def _may_have_children_in_group(other_than: int | None) -> bool:
    # Only Linux has these files. Where SIGCHLD is ignored, a child ends without a trace.
    if sys.platform != "linux" or signal.getsignal(signal.SIGCHLD) is signal.SIG_IGN:
        return True
    own_ids = os.getpid(), os.getpgrp()
    for file in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # The process has ended, or is hidden from this user.
            # The fields follow the program's name, which is in parentheses and may hold anything.
            _, parent, group, *_ = (file / "stat").read_bytes().rpartition(b")")[2].split()
            is_child_in_group = (int(parent), int(group)) == own_ids
            if is_child_in_group and int(file.name) != other_than:
                return True
    return False
