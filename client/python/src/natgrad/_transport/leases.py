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

# These are choices that were not tuned. With three renewals in each lease, one can fail or be late
# without the lease running out.
RENEWALS_PER_LEASE = 3
CALL_SECONDS = 10.0
RETRY_SECONDS = 1.0


class SessionKey(NamedTuple):
    """Identifies a session. The uid tells it from a later session of the same name."""

    name: str
    uid: str


@dataclass
class _HeldTrials:
    """The trials held in one session, and the time at which their renewal is due."""

    interval: float = 0
    due: float = math.inf
    # The references are weak because a program that has dropped a trial, as after an exception in a
    # notebook, will never tell its result. Renewing that lease for ever would keep the session from
    # ending.
    trials: dict[int, weakref.ref[Trial]] = field(default_factory=dict)

    def drop(self, lease: service_pb2.Lease | trial_pb2.Result) -> bool:
        """Stops renewing a lease, and returns whether the program still had a trial of its id.

        A later attempt or another trial with that id is kept, since another thread may hold it.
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
        """The leases of the trials that the program still has. The other trials are forgotten."""
        kept = [trial for reference in self.trials.values() if (trial := reference())]
        self.trials = {trial.id: weakref.ref(trial) for trial in kept}
        return list(map(lease_of, kept))


class LeaseKeeper:
    """Renews one client's leases in a thread, which runs only while it has some. Thread-safe.

    The asyncio client uses it too, so that leases survive a blocked event loop.
    """

    def __init__(self, connection: BlockingConnection) -> None:
        self.connection = connection
        self._lock = threading.RLock()  # Guards the fields below.
        self._changed = threading.Condition(self._lock)
        self._held: dict[SessionKey, _HeldTrials] = {}
        self._running = False
        self._was_starved = False
        self._kept_last_trial = True

    @property
    def is_reliable(self) -> bool:
        """Whether the server may conclude from missing renewals that this client has died.

        That is wrong if an evaluation holds the GIL and so starves the thread, or if the program
        keeps only the ids of its trials. Either becomes known only when a result is told.
        """
        return self._kept_last_trial and not self._was_starved

    def drop_told(self, session: SessionKey, results: Iterable[trial_pb2.Result]) -> None:
        """As `drop`, for results that were told. It also updates `is_reliable`."""
        with self._lock:
            held = self._held.get(session) or _HeldTrials()
            self._note_delay(held)
            for result in results:
                self._kept_last_trial = held.drop(result)

    def _note_delay(self, held: _HeldTrials) -> None:
        if time.monotonic() > held.due + held.interval:
            self._was_starved = True

    def hold(self, session: SessionKey, trials: list[Trial], lease_seconds: float) -> None:
        with self._lock:
            held = self._held.get(session)
            if held is None:
                held = self._held[session] = _HeldTrials()
            for trial in trials:
                held.trials[trial.id] = weakref.ref(trial)
            held.interval = lease_seconds / RENEWALS_PER_LEASE
            due = time.monotonic() + held.interval
            if due < held.due:
                held.due = due
                self._changed.notify()
            if not self._running:
                threading.Thread(target=self._run, name="natgrad-leases", daemon=True).start()
                self._running = True

    def drop(
        self, session: SessionKey, leases: Iterable[service_pb2.Lease | trial_pb2.Result]
    ) -> None:
        with self._lock:
            if held := self._held.get(session):
                for lease in leases:
                    held.drop(lease)

    def held_trial(self, session: SessionKey, trial_id: int) -> Trial | None:
        with self._lock:
            held = self._held.get(session)
            reference = held.trials.get(trial_id) if held else None
            return reference() if reference else None

    def drop_session(self, session: SessionKey) -> None:
        with self._lock:
            self._held.pop(session, None)

    def close(self) -> None:
        with self._lock:
            self._held.clear()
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
        """The next leases to renew, or None when no trial is held and the thread should end."""
        with self._lock:
            while self._held:
                session, held = min(self._held.items(), key=lambda item: item[1].due)
                now = time.monotonic()
                if held.due > now:
                    self._changed.wait(min(held.due - now, threading.TIMEOUT_MAX))
                elif leases := held.leases():
                    self._note_delay(held)
                    held.due = now + held.interval
                    return session, leases
                else:
                    del self._held[session]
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
            if held := self._held.get(session):
                held.due = min(held.due, time.monotonic() + RETRY_SECONDS)


def lease_of(trial: Trial) -> service_pb2.Lease:
    return service_pb2.Lease(trial_id=trial.id, attempt=trial.attempt, ticket=trial.ticket)
