"""A generator of the gest-api standard, for libEnsemble, Xopt and optimas."""

import copy
import logging
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

try:
    from gest_api import Generator
except ImportError as error:
    raise ImportError("natgrad.gest needs gest-api: pip install gest-api") from error
from gest_api.vocs import VOCS

from natgrad import _arguments as check
from natgrad._integration import Adapter, import_what_fits
from natgrad._integration.gest_inputs import Inputs, is_absent
from natgrad._integration.gest_outputs import Outputs
from natgrad._integration.libensemble_specs import Simulator, has_ended, make_specs
from natgrad._requests.goal import Thresholds
from natgrad._requests.spec import encode_rules
from natgrad.client import Client
from natgrad.errors import AlreadyExistsError, InvalidArgumentError, NotFoundError, invalid
from natgrad.private_server import Location, needs_private_server
from natgrad.progress import SessionState
from natgrad.session import Session
from natgrad.trial import Result, Trial

logger = logging.getLogger("natgrad")

# A point's `_id` is this number plus its trial's id. The standard requires that unknown ids be
# refused, but a driver that restarts hands back its whole history with the old ids. The offset
# tells natgrad's ids from any others.
ID_OFFSET = 1_000_000_000
MAX_POINTS = 100_000  # The server's limit on the open trials of a session.
# Under one origin, a noisy session counts a history only once, however often it is ingested.
ORIGIN = "gest"
# After these stops a search can go on, if it is given a larger budget.
LIFTED_BY_BUDGET = (None, "max_evaluations", "converged", "all_equal")


class _Suggestion(NamedTuple):
    """A point that the driver has been given, and whose result has not come yet."""

    trial: Trial  # Its lease is renewed for as long as this object is kept.
    params: dict[str, Any]  # The point as the driver will return it, after rounding to its dtype.


class NatgradGenerator(Adapter, Generator):
    """Searches the variables of `vocs` for its objective's best value, or the front of several.

    `max_evaluations` is the budget that the search plans for, but the driver decides when to stop.
    `server`, `name`, `data` and `binary` are as in `natgrad.minimize`, except that without `data` a
    private server keeps its results in memory. The other keywords go to `create_session`.

    Under libEnsemble, take the specs from `libensemble_specs`.
    """

    returns_id = True

    def __init__(
        self,
        vocs: VOCS,
        *,
        max_evaluations: SupportsIndex | None = None,
        seed: SupportsIndex | None = None,
        noisy: bool = False,
        thresholds: Thresholds | None = None,
        rules: str | Iterable[str] | None = None,
        algorithm: str = "auto",
        options: Mapping[str, Any] | None = None,
        lease_duration: float | timedelta | None = None,
        server: str | Client | None = None,
        name: str | None = None,
        data: Location | None = None,
        binary: Location | None = None,
    ) -> None:
        self._is_private = needs_private_server(server, data)
        if data is not None:
            data = Path(data).expanduser().absolute()  # libEnsemble may change the directory.
        super().__init__(server, data, binary)
        self._validate_vocs(vocs)
        self.vocs = vocs  # Xopt reads it.
        self._name = "gest" if name is None and self._is_private else name
        self._budget = None
        if max_evaluations is not None:
            self._budget = check.whole("max_evaluations", max_evaluations, least=1)
        self._settings: dict[str, Any] = {
            "seed": seed,
            "noisy": noisy,
            "thresholds": thresholds,
            "rules": encode_rules(rules),
            "algorithm": algorithm,
            "options": options,
            "lease_duration": lease_duration,
        }
        # A server without a folder forgets everything when it ends. So that the next server can
        # continue, the generator keeps the results, and counts the suggested points that came back.
        self._is_in_memory = self._is_private and data is None
        self._history: list[Result] = []
        self._evaluations = 0
        self._session: Session | None = None
        self._suggested: dict[int, _Suggestion] = {}  # By trial id, until the result comes.
        self._spare: list[Trial] = []  # Left over from a `suggest` that could not be met in full.

    def _validate_vocs(self, vocs: VOCS) -> None:
        if not isinstance(vocs, VOCS):
            raise check.expected("vocs", "a gest_api.vocs.VOCS", vocs)
        self._inputs, self._outputs = Inputs(vocs), Outputs(vocs)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_session": None, "_suggested": {}, "_spare": []}

    def __deepcopy__(self, memo: dict[int, Any]) -> "NatgradGenerator":
        """Shares the user's client with the copy.

        Xopt keeps only the copy, and a private server would end if its client were dropped.
        """
        twin = object.__new__(type(self))
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        twin._server, twin._client_arguments = self._server, self._client_arguments
        return twin

    @property
    def session(self) -> Session:
        """The session that gives the points. It is opened if need be, as after `finalize`."""
        self._reset_if_forked()
        with self._lock:
            return self._opened()

    def suggest(self, num_points: SupportsIndex | None = None) -> list[dict[str, Any]]:
        """Returns exactly `num_points` points, even beyond the budget, or raises `ValueError`.

        Without a number, it returns one point, or none if the session has no more to give.
        """
        count = 1 if num_points is None else check.whole("num_points", num_points, MAX_POINTS)
        self._reset_if_forked()
        with self._lock:
            session = self._opened()
            self._take(session, count)
            if num_points is not None and len(self._spare) < count:
                self._take_beyond_budget(session, count)
            trials, self._spare = self._spare[:count], self._spare[count:]
            return list(map(self._hand_out, trials))

    def ingest(self, results: Iterable[Mapping[str, Any]]) -> None:
        """Stores results in any order. Those of points that were not suggested are imported.

        A result that cannot be read raises a `ValueError`, after the others have been stored.
        """
        rows = check.listed("results", results)
        self._reset_if_forked()
        with self._lock:
            errors = self._ingest(self._opened(), rows)
        if errors:
            raise errors[0]

    def finalize(self) -> None:
        """Gives back the points that have no result, and ends a private server.

        Any later call goes on from the results so far, since Xopt finalizes after each `run`.
        """
        self._reset_if_forked()
        with self._lock:
            session, self._session = self._session, None
            trials = [each.trial for each in self._suggested.values()] + self._spare
            self._suggested, self._spare = {}, []
            try:
                if session:
                    reason = "the generator was finalized"
                    for batch in _batches([Result(each, interruption=reason) for each in trials]):
                        session.tell_many(batch)
                    self._forget_retracted(session)
            finally:
                self._disconnect()

    def libensemble_specs(self, simulator: Simulator, **gen_settings: Any) -> dict[str, Any]:
        """The `gen_specs` and `sim_specs` of libEnsemble: `Ensemble(**specs, ...)`.

        Use these in place of your own. With other specs, libEnsemble turns an output that
        `simulator` did not return into 0, which no generator can tell from a true 0.
        `gen_settings`, such as `batch_size`, go to `GenSpecs`.
        """
        return make_specs(self, self.vocs, simulator, gen_settings)

    def generate(self, n_candidates: SupportsIndex) -> list[dict[str, Any]]:
        """`suggest`, under the name by which `AsynchronousXopt` calls it."""
        return self.suggest(n_candidates)

    def add_data(self, new_data: Any) -> None:
        """`ingest` for a pandas table, as `Xopt(data=...)` calls it."""
        if new_data is not None:
            self.ingest(new_data.to_dict(orient="records"))

    def _opened(self) -> Session:
        if self._session is not None:
            return self._session
        self._name = self._name or f"gest-{secrets.token_hex(6)}"
        budget = self._budget
        if budget and self._is_in_memory:
            budget = budget - self._evaluations if budget > self._evaluations else None
        try:
            session = self._connected().create_session(
                self._name,
                self._inputs.space,
                objectives=self._outputs.objectives,
                constraints=self._outputs.limits,
                max_evaluations=budget,
                # The driver decides what is run again. If a lease lapses while the process is
                # suspended, the point is not suggested twice, and its result is still accepted.
                max_attempts=1,
                **self._settings,
            )
            if self._is_in_memory:
                import_what_fits(session, self._history, _warn_left_out, ORIGIN)
            elif self._is_private:
                session.release_leases()  # A run that was killed may have left trials held.
                session.set_budget(max_evaluations=budget)
        except BaseException:
            self._disconnect()
            raise
        self._session = session
        return session

    def _take(self, session: Session, count: int) -> None:
        """Fills the spare trials up to `count`, as far as the session has points."""
        while (missing := count - len(self._spare)) > 0:
            trials = session.ask(missing, wait=False)
            if not trials:
                if session.progress.state is not SessionState.PAUSED:
                    return
                trials = session.ask(missing)  # This pauses briefly. Raising would end the driver.
            self._spare += trials

    def _take_beyond_budget(self, session: Session, count: int) -> None:
        """Raises the budget, since drivers ask for whole batches and ignore convergence."""
        progress = session.progress
        needed = progress.evaluations + progress.running + count - len(self._spare)
        budget = session.budget.max_evaluations or 0
        if budget < needed and progress.stop_reason in LIFTED_BY_BUDGET:
            session.set_budget(max_evaluations=2 * needed)
        self._take(session, count)
        if len(self._spare) < count:
            cause = session.stop_message or "it has no other until more results are ingested"
            available = len(self._spare)
            raise invalid("num_points", f"is {count}, but natgrad can give {available}: {cause}")

    def _hand_out(self, trial: Trial) -> dict[str, Any]:
        self._suggested[trial.id] = self._suggestion(trial)
        return self._inputs.point(trial.params) | {"_id": ID_OFFSET + trial.id}

    def _suggestion(self, trial: Trial) -> _Suggestion:
        return _Suggestion(trial, self._inputs.params("", self._inputs.point(trial.params)))

    def _ingest(self, session: Session, rows: list[Any]) -> list[InvalidArgumentError]:
        """Stores the rows, and returns the errors of those that cannot be read."""
        waiting = dict(self._suggested)
        told: list[tuple[Trial, Result]] = []
        imported: list[Result] = []
        errors = []
        has_changed_point = False
        for index, row in enumerate(rows):
            path = f"results[{index}]"
            try:
                if not isinstance(row, Mapping):
                    raise check.expected(path, "a dict", row)
                if not has_ended(row):
                    continue
                trial_id, params = _trial_id(path, row), self._inputs.params(path, row)
            except InvalidArgumentError as error:
                errors.append(error)
                continue
            result = replace(self._outputs.outcome(row), trial=params)
            if trial_id is None:
                trial_id = next((id for id in waiting if waiting[id].params == params), None)
            suggestion = None
            if trial_id is not None:
                suggestion = waiting.pop(trial_id, None) or self._stored(session, trial_id)
            if suggestion and suggestion.params == params:
                told.append((suggestion.trial, result))
            else:
                imported.append(result)
                has_changed_point |= trial_id in self._suggested
        for batch in _batches(told):
            imported += self._tell(session, batch)
        self._remember(import_what_fits(session, imported, _warn_left_out, ORIGIN))
        self._evaluations += len(self._suggested) - len(waiting)
        self._suggested = waiting
        # If the driver changed a point, its trial must not get that result, fail, or be handed out
        # again. So the trial is abandoned: now if no other trial is held, or else when its lease
        # runs out.
        if has_changed_point and not waiting and not self._spare:
            session.release_leases()
        return errors

    def _stored(self, session: Session, trial_id: int) -> _Suggestion | None:
        """Reads a trial that already has a result, or that an earlier run suggested."""
        try:
            return self._suggestion(session.trial(trial_id))
        except NotFoundError:
            return None

    def _tell(self, session: Session, told: list[tuple[Trial, Result]]) -> list[Result]:
        """Tells the results, and returns those whose trial already has another result."""
        if len({trial.id for trial, _ in told}) == len(told):
            try:
                answers = session.tell_many(replace(result, trial=trial) for trial, result in told)
            except AlreadyExistsError:
                if len(told) == 1:
                    return [told[0][1]]
            else:
                pairs = zip(told, answers, strict=True)
                self._remember([result for (_, result), answer in pairs if not answer.repeated])
                return []
        return [result for each in told for result in self._tell(session, [each])]

    def _remember(self, results: list[Result]) -> None:
        if self._is_in_memory:
            self._history += results

    def _forget_retracted(self, session: Session) -> None:
        """Keeps the next in-memory server from getting results that the user has taken back."""
        if not self._history or not session.progress.retracted:
            return
        for trial in session.trials("state = retracted"):
            params = self._suggestion(trial).params
            self._history = [
                result
                for result in self._history
                if result.trial != params or not _has_metrics(result, trial.metrics)
            ]


def _has_metrics(result: Result, metrics: dict[str, float]) -> bool:
    # Comparing by `repr` makes NaN equal to itself.
    given = {name: repr(float(number)) for name, number in (result.metrics or {}).items()}
    return given == {name: repr(number) for name, number in metrics.items()}


def _trial_id(path: str, row: Mapping[str, Any]) -> int | None:
    given = row.get("_id")
    if is_absent(given):
        return None
    number = check.whole(f"{path}['_id']", given, check.INT64_MAX, least=-check.INT64_MAX)
    if number in (0, -1):  # libEnsemble fills in these where a history has no ids.
        return None
    if not ID_OFFSET < number < 2 * ID_OFFSET:
        cause = f"is {number}, which natgrad did not give out. Leave it out to import the result"
        raise invalid(f"{path}['_id']", cause)
    return number - ID_OFFSET


def _batches(items: list[Any]) -> list[list[Any]]:
    return [items[at : at + check.MAX_BATCH] for at in range(0, len(items), check.MAX_BATCH)]


def _warn_left_out(error: InvalidArgumentError) -> None:
    logger.warning("a result does not fit the VOCS, and was left out: %s", error)
