"""Reads the arguments of `minimize`, in either form, as a space and a function of a trial."""

import contextlib
import inspect
import math
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any

from natgrad import _arguments as check
from natgrad import _values
from natgrad._minimize.array_constraints import are_limits_on_metrics, read_constraints
from natgrad._minimize.array_problem import (
    PARAMETER,
    ArrayFunction,
    read_points,
    read_vector,
    with_guess_that_keeps,
)
from natgrad._minimize.scipy_keywords import without_scipy_keywords
from natgrad._requests.designs import encode_designs
from natgrad._requests.spec import encode_rules, encode_space
from natgrad._session.stored_space import shape_of
from natgrad.errors import AlreadyExistsError, invalid
from natgrad.space import Parameter
from natgrad.trial import Trial
from natgrad.v1 import space_pb2, steering_pb2

# This is the default budget of SciPy's COBYQA. Without a budget, a search of reals would go on
# through restarts for thousands of evaluations, and for longer if `f` is noisy.
EVALUATIONS_PER_VARIABLE = 500


@dataclass(frozen=True)
class Problem:
    """What `minimize` is to solve.

    `settings` go to `create_session`. `array_size` is None unless the user's `f` takes an array.
    """

    function: Callable[[Trial], Any]
    space: Mapping[str, Parameter]
    settings: dict[str, Any]
    array_size: int | None = None

    def default_evaluations(self) -> int | None:
        """The budget of a new session, if the call gives no limit that is sure to be reached."""
        limits = (self.settings.get("max_evaluations"), self.settings.get("max_duration"))
        if any(limit is not None for limit in limits):
            return None
        if self.array_size is not None:
            return EVALUATIONS_PER_VARIABLE * self.array_size
        objectives = self.settings.get("objectives")
        if isinstance(objectives, Mapping) and len(objectives) > 1:
            # A continuous front can always be filled in further, so its search may never converge.
            sizes = (math.prod(shape_of(each)) for each in encode_space(self.space))
            return EVALUATIONS_PER_VARIABLE * sum(sizes)
        return None

    def x_of(self, trial: Trial) -> Any:
        """The trial's point in the form in which the caller gave the problem."""
        return trial.params if self.array_size is None else trial[PARAMETER].copy()

    def designs_of(self, enqueue: object) -> list[steering_pb2.Design]:
        """The points of the argument `enqueue`, which are in the form of the problem."""
        points = enqueue if self.array_size is None else read_points(enqueue, self.array_size)
        return encode_designs("enqueue", points, encode_space(self.space))

    @contextlib.contextmanager
    def naming_its_arguments(self) -> Generator[None, None, None]:
        """Rewords a conflict over the space for a caller who gave `x0` or `bounds` instead."""
        try:
            yield
        except AlreadyExistsError as error:
            if self.array_size is None or error.field != "session.spec.parameters[0]":
                raise
            raise AlreadyExistsError(
                "x0: the session began with another x0 or other bounds. Give those again to go on "
                "from its best results, or pass another `name` or `data` to start anew",
                "x0",
            ) from error


def read_problem(
    f: Any, space: Any, args: Any, x0: Any, bounds: Any, settings: Mapping[str, Any]
) -> Problem:
    if not callable(f):
        raise check.expected("f", "a function", f)
    if any(map(inspect.iscoroutinefunction, (f, type(f).__call__))):
        raise invalid("f", "is a coroutine function, which needs the client of connect_async")
    settings = without_scipy_keywords(settings)
    args = args if isinstance(args, tuple) else (args,)  # As SciPy does.
    constraints = None
    if not are_limits_on_metrics(settings.get("constraints")):
        constraints = settings.pop("constraints", None)

    # A pandas Series has `items` too, but as a first guess it is a list of numbers.
    if hasattr(space, "items") and not hasattr(space, "__array__"):
        if bounds is not None:
            raise invalid("bounds", "cannot be given with a space, whose kinds hold the bounds")
        if constraints is not None and constraints not in ([], ()):
            raise invalid(
                "constraints",
                "with a space, these are limits on the metrics that f returns, such as "
                "{'gain': (20, None)}. SciPy's constraints need x0 or bounds in place of the space",
            )
        return Problem(_WithArguments(f, args) if args else f, _guessed(space, x0), settings)

    if space is not None and x0 is not None:
        raise check.expected("space", "a dict of parameters if x0 is given too", space)
    x0 = space if x0 is None else x0
    if x0 is None and bounds is None:
        raise invalid("space", "give a dict of parameters or, if f takes an array, x0 or bounds")
    if check.flag("stop_early", settings.get("stop_early", False)):
        raise invalid(
            "stop_early",
            "needs an f that takes a trial, and calls its should_stop. Give a space such as "
            "{'x': ng.Vector(...)} in place of x0 and bounds",
        )
    vector = read_vector(x0, bounds)
    size = int(vector.n)
    limits, rules = read_constraints([] if constraints is None else constraints, size)
    if rules:
        vector = with_guess_that_keeps(rules, vector)
        texts = [rule.text(PARAMETER) for rule in rules]
        settings["rules"] = encode_rules(settings.get("rules")) + texts
    return Problem(ArrayFunction(f, args, limits), {PARAMETER: vector}, settings, size)


@dataclass(frozen=True)
class _WithArguments:
    """Calls `f(trial, *args)`. Unlike a closure, it can be pickled."""

    f: Callable[..., Any]
    args: tuple[Any, ...]

    def __call__(self, trial: Trial) -> Any:
        return self.f(trial, *self.args)


def _guessed(space: Mapping[str, Parameter], x0: Any) -> Mapping[str, Parameter]:
    """The space with the first guesses of `x0` in place of its own."""
    if x0 is None:
        return space
    if not hasattr(x0, "items"):
        raise check.expected("x0", "a dict of values by name, as the space is", x0)
    kinds = check.named("space", space)
    for name, value in check.named("x0", x0).items():
        if name not in kinds:
            raise invalid(f"x0[{name!r}]", "the space has no parameter of this name")
        if isinstance(kinds[name], Parameter):
            kinds[name] = _Guessed(kinds[name], value)
    return kinds


@dataclass(frozen=True)
class _Guessed(Parameter):
    """A kind of parameter with another first guess. That may be None, which can be an option."""

    kind: Parameter
    initial: Any

    def _fields(self, path: str) -> dict[str, Any]:
        return self.kind._fields(path)

    def _message(self, name: str, path: str) -> space_pb2.Parameter:
        message = self.kind._message(name, path)
        message.initial.CopyFrom(_values.encode(f"x0[{name!r}]", self.initial))
        return message
