"""Renews, in the background, the leases of the trials that a client holds."""

import logging
import math
import threading
import time
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from natgrad._arguments import MAX_BATCH
from natgrad._transport.blocking import finish
from natgrad._transport.connection import BlockingConnection
from natgrad.errors import NatgradError, NotFoundError
from natgrad.trial import Trial
from natgrad.v1 import service_pb2, trial_pb2

logger = logging.getLogger("natgrad")

RENEWALS_PER_LEASE = 3
CALL_SECONDS = 10.0
RETRY_SECONDS = 1.0


class SessionKey(NamedTuple):
    name: str
    uid: str


@dataclass
class _Holding:
    interval: float = 0
    due: float = math.inf
    # Weak, because a program that has dropped a trial, as after an exception in a notebook, will
    # not tell it. Renewing that lease for ever would keep the session from ending.
    trials: dict[int, weakref.ref[Trial]] = field(default_factory=dict)

    def drop(self, lease: service_pb2.Lease | trial_pb2.Result) -> bool:
        """Returns whether the program still had a trial of that id.

        A later attempt, or another trial of that id, stays: another thread may already hold it.
        """
        reference = self.trials.get(lease.trial_id)
        trial = reference() if reference else None
        if trial is None:
            self.trials.pop(lease.trial_id, None)
            return False
        if lease.attempt in (0, trial.attempt) and lease.ticket in ("", trial.ticket):
            del self.trials[trial.id]
        return True

    def leases(self) -> list[service_pb2.Lease]:
        """Of the trials that the program still has. The others are forgotten."""
        kept = [trial for reference in self.trials.values() if (trial := reference())]
        self.trials = {trial.id: weakref.ref(trial) for trial in kept}
        return list(map(lease_of, kept))


class LeaseKeeper:
    """Thread-safe. Its one thread runs only while there is something to renew.

    The asyncio client uses it too, so that leases outlast a blocked event loop.
    """

    def __init__(self, connection: BlockingConnection) -> None:
        self.connection = connection
        self._lock = threading.RLock()  # Guards the fields below.
        self._changed = threading.Condition(self._lock)
        self._holdings: dict[SessionKey, _Holding] = {}
        self._running = False
        self._was_starved = False
        self._kept_last_trial = True

    @property
    def is_reliable(self) -> bool:
        """Whether the server may take this client's silence for its death.

        An evaluation that holds the GIL starves the thread, and a program that keeps only the ids
        of its trials leaves it nothing to renew. Both show only once a trial has been told.
        """
        return self._kept_last_trial and not self._was_starved

    def drop_told(self, session: SessionKey, results: Iterable[trial_pb2.Result]) -> None:
        """As `drop`, and learns from the results whether this client `is_reliable`."""
        with self._lock:
            holding = self._holdings.get(session) or _Holding()
            self._note_delay(holding)
            for result in results:
                self._kept_last_trial = holding.drop(result)

    def _note_delay(self, holding: _Holding) -> None:
        if time.monotonic() > holding.due + holding.interval:
            self._was_starved = True

    def hold(self, session: SessionKey, trials: list[Trial], lease_seconds: float) -> None:
        with self._lock:
            holding = self._holdings.get(session)
            if holding is None:
                holding = self._holdings[session] = _Holding()
            for trial in trials:
                holding.trials[trial.id] = weakref.ref(trial)
            holding.interval = lease_seconds / RENEWALS_PER_LEASE
            due = time.monotonic() + holding.interval
            if due < holding.due:
                holding.due = due
                self._changed.notify()
            if not self._running:
                threading.Thread(target=self._run, name="natgrad-leases", daemon=True).start()
                self._running = True

    def drop(
        self, session: SessionKey, leases: Iterable[service_pb2.Lease | trial_pb2.Result]
    ) -> None:
        with self._lock:
            if holding := self._holdings.get(session):
                for lease in leases:
                    holding.drop(lease)

    def drop_session(self, session: SessionKey) -> None:
        with self._lock:
            self._holdings.pop(session, None)

    def close(self) -> None:
        with self._lock:
            self._holdings.clear()
            self._changed.notify()
        finish(self.connection.close())

    def _run(self) -> None:
        while due := self._wait_until_due():
            session, leases = due
            try:
                for start in range(0, len(leases), MAX_BATCH):
                    self._renew(session, leases[start : start + MAX_BATCH])
            except NotFoundError:
                self.drop_session(session)
            except NatgradError as error:
                logger.info("could not renew leases in session %r: %s", session.name, error)
                self._retry_soon(session)

    def _wait_until_due(self) -> tuple[SessionKey, list[service_pb2.Lease]] | None:
        with self._lock:
            while self._holdings:
                session, holding = min(self._holdings.items(), key=lambda item: item[1].due)
                now = time.monotonic()
                if holding.due > now:
                    self._changed.wait(min(holding.due - now, threading.TIMEOUT_MAX))
                elif leases := holding.leases():
                    self._note_delay(holding)
                    holding.due = now + holding.interval
                    return session, leases
                else:
                    del self._holdings[session]
            self._running = False
            return None

    def _renew(self, session: SessionKey, leases: list[service_pb2.Lease]) -> None:
        request = service_pb2.RenewLeasesRequest(
            session_id=session.name, session_uid=session.uid, leases=leases
        )
        response = finish(
            self.connection.call_once(
                "RenewLeases", request, service_pb2.RenewLeasesResponse, CALL_SECONDS
            )
        )
        lost = set(response.lost_trial_ids)
        self.drop(session, (lease for lease in leases if lease.trial_id in lost))

    def _retry_soon(self, session: SessionKey) -> None:
        with self._lock:
            if holding := self._holdings.get(session):
                holding.due = min(holding.due, time.monotonic() + RETRY_SECONDS)


def lease_of(trial: Trial) -> service_pb2.Lease:
    return service_pb2.Lease(trial_id=trial.id, attempt=trial.attempt, ticket=trial.ticket)
