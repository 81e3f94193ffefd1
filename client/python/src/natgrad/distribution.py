"""The probability distribution that a session samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from natgrad import _values
from natgrad._display.fields import ShownAsFields
from natgrad.model import LearnedModel, decode_model
from natgrad.v1 import distribution_pb2


@dataclass(frozen=True, eq=False, repr=False)
class Gaussian(ShownAsFields):
    """The shape of a Gaussian search distribution.

    It is given in search coordinates, in which each variable's first standard deviation is 1.
    `axis_lengths` and `correlations` are None if there are more than 200 variables.
    """

    variables: list[str]
    step_size: float
    standard_deviations: NDArray[np.float64]
    axis_lengths: NDArray[np.float64] | None
    correlations: NDArray[np.float64] | None


@dataclass(frozen=True, eq=False, repr=False)
class Distribution(ShownAsFields):
    """The distribution from which a session draws its points, from `Session.distribution`.

    `center` is its mean or its most likely point. `marginals` maps each discrete variable to the
    probabilities of its options: -1 then +1 for a spin, and 0 then 1 for a bit.
    """

    algorithm: str
    updates: int
    results_used: int
    population: int
    restarts: int
    center: dict[str, Any]
    gaussian: Gaussian | None
    marginals: dict[str, NDArray[np.float64]]
    model: LearnedModel | None


def decode_distribution(
    message: distribution_pb2.Distribution, names: tuple[str, ...]
) -> Distribution:
    return Distribution(
        algorithm=message.algorithm,
        updates=message.updates,
        results_used=message.results_used,
        population=message.population,
        restarts=message.restarts,
        center=_values.decode_point(message.center, names),
        gaussian=_decode_gaussian(message.gaussian) if message.HasField("gaussian") else None,
        marginals={each.variable: np.array(each.probabilities) for each in message.marginals},
        model=decode_model(message.model) if message.HasField("model") else None,
    )


def _decode_gaussian(message: distribution_pb2.Gaussian) -> Gaussian:
    correlations = np.array(message.correlations)
    return Gaussian(
        variables=list(message.variables),
        step_size=message.step_size,
        standard_deviations=np.array(message.standard_deviations),
        axis_lengths=np.array(message.axis_lengths) if message.axis_lengths else None,
        correlations=correlations.reshape(len(message.variables), -1)
        if correlations.size
        else None,
    )
