"""Renews, in the background, the leases of the trials that a client holds."""

import logging
import math
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from natgrad._arguments import MAX_BATCH
from natgrad._blocking import finish
from natgrad._connection import BlockingConnection
from natgrad.errors import NatgradError, NotFoundError
from natgrad.trial import Trial
from natgrad.v1 import service_pb2

logger = logging.getLogger("natgrad")

RENEWALS_PER_LEASE = 3
CALL_SECONDS = 10.0
RETRY_SECONDS = 1.0


@dataclass
class _Holding:
    interval: float = 0
    due: float = math.inf
    # Weak, because a program that has dropped a trial, as after an exception in a notebook, will
    # not tell it. Renewing that lease for ever would keep the session from ending.
    trials: WeakValueDictionary[int, Trial] = field(default_factory=WeakValueDictionary)


class LeaseKeeper:
    """Thread-safe. Its one thread runs only while there is something to renew.

    The asyncio client uses it too, so that leases outlast a blocked event loop.
    """

    def __init__(self, connection: BlockingConnection) -> None:
        self._connection = connection
        self._changed = threading.Condition()  # Guards the fields below.
        self._holdings: dict[str, _Holding] = {}
        self._running = False

    def hold(self, session_name: str, trials: list[Trial], lease_seconds: float) -> None:
        with self._changed:
            holding = self._holdings.setdefault(session_name, _Holding())
            holding.trials.update((trial.id, trial) for trial in trials)
            holding.interval = lease_seconds / RENEWALS_PER_LEASE
            due = time.monotonic() + holding.interval
            if due < holding.due:
                holding.due = due
                self._changed.notify()
            if not self._running:
                threading.Thread(target=self._run, name="natgrad-leases", daemon=True).start()
                self._running = True

    def drop(self, session_name: str, leases: Iterable[tuple[int, int]]) -> None:
        """Takes (trial id, attempt), since another thread may already hold a later attempt.

        Attempt 0 is any attempt.
        """
        with self._changed:
            trials = self._holdings.get(session_name, _Holding()).trials
            for trial_id, attempt in leases:
                if (trial := trials.get(trial_id)) and attempt in (0, trial.attempt):
                    del trials[trial_id]

    def drop_session(self, session_name: str) -> None:
        with self._changed:
            self._holdings.pop(session_name, None)

    def close(self) -> None:
        with self._changed:
            self._holdings.clear()
            self._changed.notify()
        finish(self._connection.close())

    def _run(self) -> None:
        while due := self._wait_until_due():
            session_name, leases = due
            try:
                for start in range(0, len(leases), MAX_BATCH):
                    self._renew(session_name, dict(leases[start : start + MAX_BATCH]))
            except NotFoundError:
                self.drop_session(session_name)
            except NatgradError as error:
                logger.info("could not renew leases in session %r: %s", session_name, error)
                self._retry_soon(session_name)

    def _wait_until_due(self) -> tuple[str, list[tuple[int, int]]] | None:
        with self._changed:
            while self._holdings:
                name, holding = min(self._holdings.items(), key=lambda item: item[1].due)
                now = time.monotonic()
                if holding.due > now:
                    self._changed.wait(min(holding.due - now, threading.TIMEOUT_MAX))
                elif leases := [(trial.id, trial.attempt) for trial in holding.trials.values()]:
                    holding.due = now + holding.interval
                    return name, leases
                else:
                    del self._holdings[name]
            self._running = False
            return None

    def _renew(self, session_name: str, attempts: dict[int, int]) -> None:
        leases = [service_pb2.Lease(trial_id=id, attempt=n) for id, n in attempts.items()]
        request = service_pb2.RenewLeasesRequest(session_id=session_name, leases=leases)
        response = finish(
            self._connection.call_once(
                "RenewLeases", request, service_pb2.RenewLeasesResponse, CALL_SECONDS
            )
        )
        self.drop(session_name, ((id, attempts[id]) for id in response.lost_trial_ids))

    def _retry_soon(self, session_name: str) -> None:
        with self._changed:
            if holding := self._holdings.get(session_name):
                holding.due = min(holding.due, time.monotonic() + RETRY_SECONDS)
