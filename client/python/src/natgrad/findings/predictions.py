"""A metric as a model predicts it along one variable, or over two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from natgrad._display import tables
from natgrad._display.fields import ShownAsFields
from natgrad.v1 import importance_pb2

if TYPE_CHECKING:
    import pandas

# The options of each choice or ordinal, by its name.
Options = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Axis:
    """Values of the variable `name`, in order: numbers or, if `has_options`, options.

    `log` says whether its parameter has a logarithmic scale.
    """

    name: str
    values: list[Any]
    has_options: bool
    log: bool


@dataclass(frozen=True, eq=False, repr=False)
class Curve(ShownAsFields):
    """For each value on the `axis`, the metric's mean over the other variables."""

    axis: Axis
    means: NDArray[np.float64]

    def to_dataframe(self) -> "pandas.DataFrame":
        """The column "mean", with the variable's values as the index. It needs pandas."""
        return tables.dataframe(self.axis.name, self.axis.values, {"mean": self.means.tolist()})


@dataclass(frozen=True, eq=False, repr=False)
class Contour(ShownAsFields):
    """The predicted metric over two variables, with all others as at one trial.

    The arrays have a row for each value of `y`. `values` is NaN where a rule breaks, and
    `deviations` are its standard deviations. `feasible` says where the limits are predicted to
    hold, and is None if they are not modelled.
    """

    x: Axis
    y: Axis
    values: NDArray[np.float64]
    deviations: NDArray[np.float64]
    feasible: NDArray[np.bool_] | None

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each point of the grid. It needs pandas."""
        columns = {
            f"params.{self.x.name}": self.x.values * len(self.y.values),
            f"params.{self.y.name}": [y for y in self.y.values for _ in self.x.values],
            "value": self.values.ravel().tolist(),
            "deviation": self.deviations.ravel().tolist(),
        }
        if self.feasible is not None:
            columns["feasible"] = self.feasible.ravel().tolist()
        return tables.dataframe("point", range(self.values.size), columns)


def value_of(name: str, number: float, options: Options) -> Any:
    """The API gives an option as its index."""
    return options[name][round(number)] if name in options else number


def decode_axis(message: importance_pb2.Axis, options: Options) -> Axis:
    values = [value_of(message.name, number, options) for number in message.values]
    return Axis(message.name, values, message.name in options, message.log)


def decode_contour(message: importance_pb2.Contour, options: Options) -> Contour:
    shape = len(message.y.values), len(message.x.values)
    return Contour(
        x=decode_axis(message.x, options),
        y=decode_axis(message.y, options),
        values=np.reshape(message.values, shape),
        deviations=np.reshape(message.deviations, shape),
        feasible=np.reshape(message.feasible, shape) if message.feasible else None,
    )
