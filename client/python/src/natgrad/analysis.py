"""What `analyze` returns. docs/reference/analysis.md gives the mathematics."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from natgrad import _values
from natgrad.model import Polynomial, decode_model, decode_polynomial
from natgrad.v1 import analysis_pb2, session_pb2


@dataclass(frozen=True)
class Optimum:
    """The best value of the polynomial, and a point at which it is reached."""

    value: float
    point: dict[str, Any]


@dataclass(frozen=True)
class Gap:
    """How far the best trial may be from the optimum of the learned model.

    The model predicts the value `predicted` at the best trial, and no point of the model is better
    by more than `distance`. This holds for the real objective only as far as the model is right. If
    `ignores_constraints` is set, the model's better points may break the session's constraints.
    """

    best_trial_id: int
    best_value: float
    predicted: float
    distance: float
    ignores_constraints: bool = False


@dataclass(frozen=True, eq=False)
class Geometry:
    """The information geometry at one distribution. Derivatives are in the natural parameters."""

    natural: NDArray[np.float64]
    expectation: NDArray[np.float64]
    log_partition: float
    entropy: float
    value: float
    gradient: NDArray[np.float64]
    natural_gradient: NDArray[np.float64]
    fisher: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Flow:
    """The path of a gradient flow. Each array has one row for each of `times`.

    `end` says why the path ends: "converged", "boundary", "duration" or "unfinished".
    """

    times: NDArray[np.float64]
    natural: NDArray[np.float64]
    expectation: NDArray[np.float64]
    values: NDArray[np.float64]
    end: str


@dataclass(frozen=True, eq=False)
class CriticalPoint:
    """A point at which the flow stands still.

    `type` is "stable", "unstable", "saddle", "center" or "degenerate". `place` is "vertex", "face",
    "interior" or "outside".
    """

    expectation: NDArray[np.float64]
    value: float
    type: str
    place: str
    eigenvalues: NDArray[np.complex128]


@dataclass(frozen=True, eq=False)
class Analysis:
    """The result of `analyze`. Parts that were not asked for are None or empty.

    For a session, `polynomial` is its `LearnedModel`. `flows` is keyed by gradient and
    parameterization, as in `flows["vanilla", "expectation"]`. Each row of `facets` is the
    inequality `row[0] + row[1:] @ eta >= 0` on the expectation parameters eta.
    """

    polynomial: Polynomial
    direction: str
    bound: float
    bound_converged: bool
    optimum: Optimum | None
    gap: Gap | None
    statistics: list[tuple[str, ...]]
    geometry: Geometry | None
    flows: dict[tuple[str, str], Flow]
    critical_points: list[CriticalPoint]
    critical_points_complete: bool
    facets: NDArray[np.int64] | None


def decode_analysis(message: analysis_pb2.AnalyzeResponse) -> Analysis:
    polynomial = (
        decode_model(message.model)
        if message.HasField("model")
        else decode_polynomial(message.polynomial)
    )
    point = _values.decode_point(message.optimum.point, tuple(polynomial.variables))
    gap = message.gap
    facets = [[facet.offset, *facet.coefficients] for facet in message.facets]
    return Analysis(
        polynomial=polynomial,
        direction=_word(session_pb2.Direction, message.direction),
        bound=message.bound.value,
        bound_converged=message.bound.converged,
        optimum=Optimum(message.optimum.value, point) if message.HasField("optimum") else None,
        gap=Gap(
            gap.best_trial_id, gap.best_value, gap.predicted, gap.distance, gap.ignores_constraints
        )
        if message.HasField("gap")
        else None,
        statistics=[tuple(statistic.variables) for statistic in message.statistics],
        geometry=_decode_geometry(message.geometry) if message.HasField("geometry") else None,
        flows={_flow_key(flow): _decode_flow(flow) for flow in message.flows},
        critical_points=list(map(_decode_critical_point, message.critical_points.points)),
        critical_points_complete=message.critical_points.complete,
        facets=np.array(facets, dtype=np.int64) if facets else None,
    )


def _word(enum: Any, number: int) -> str:
    """The last word of an enum value's name, or "unknown" for a value of a newer server."""
    name: str = enum.Name(number) if number in enum.values() else "unknown"
    return name.rpartition("_")[2].lower()


def _decode_geometry(message: analysis_pb2.Geometry) -> Geometry:
    return Geometry(
        natural=np.array(message.natural),
        expectation=np.array(message.expectation),
        log_partition=message.log_partition,
        entropy=message.entropy,
        value=message.value,
        gradient=np.array(message.gradient),
        natural_gradient=np.array(message.natural_gradient),
        fisher=np.array(message.fisher).reshape(len(message.natural), -1),
    )


def _flow_key(message: analysis_pb2.Flow) -> tuple[str, str]:
    return (
        _word(analysis_pb2.Gradient, message.gradient),
        _word(analysis_pb2.Parameterization, message.parameterization),
    )


def _decode_flow(message: analysis_pb2.Flow) -> Flow:
    return Flow(
        times=np.array([point.time for point in message.points]),
        natural=np.array([point.natural[:] for point in message.points]),
        expectation=np.array([point.expectation[:] for point in message.points]),
        values=np.array([point.value for point in message.points]),
        end=_word(analysis_pb2.FlowEnd, message.end),
    )


def _decode_critical_point(message: analysis_pb2.CriticalPoint) -> CriticalPoint:
    return CriticalPoint(
        expectation=np.array(message.expectation),
        value=message.value,
        type=_word(analysis_pb2.CriticalType, message.type),
        place=_word(analysis_pb2.Place, message.place),
        eigenvalues=np.array([complex(each.real, each.imaginary) for each in message.eigenvalues]),
    )
