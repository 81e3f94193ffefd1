"""What this process knows of its forks, and the state that a fork must not inherit."""

import os
import threading

from natgrad._transport.measurements.relay import Relay

# How often this process and its ancestors have forked.
count = 0
# None unless this process was forked.
relay: Relay | None = None
# Guards the state of all reporters and endpoints. It is never held during a call.
lock = threading.RLock()


def _count_fork() -> None:
    global count
    count += 1


def _reset_child() -> None:
    global relay, lock
    if relay is not None:
        relay.disown()
    relay, lock = Relay(), threading.RLock()


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(before=_count_fork, after_in_child=_reset_child)
