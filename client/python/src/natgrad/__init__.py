"""The client of natgrad, a black-box optimization service. Start with `minimize` or `connect`."""

from natgrad._minimize import minimize
from natgrad.analysis import Analysis, CriticalPoint, Flow, Gap, Geometry, Optimum
from natgrad.async_client import AsyncClient, connect_async
from natgrad.async_session import AsyncSession
from natgrad.client import Client, connect
from natgrad.distribution import Distribution, Gaussian
from natgrad.errors import (
    AlreadyExistsError,
    EvaluationError,
    FailedPreconditionError,
    InvalidArgumentError,
    NatgradError,
    NoFeasibleTrialError,
    NotFoundError,
    PermissionDeniedError,
    ResourceExhaustedError,
    Retry,
    UnauthenticatedError,
    UnavailableError,
    UnimplementedError,
)
from natgrad.limit import Limit
from natgrad.model import LearnedModel, Polynomial
from natgrad.optimize_result import OptimizeResult
from natgrad.overview import Attempt, Improvement, Moment, Overview, TrialSample
from natgrad.plots import plot_limits, plot_parameters, plot_progress, plot_residuals
from natgrad.private_server import start_server
from natgrad.progress import Budget, Estimate, Progress, SessionState, Update
from natgrad.session import Session
from natgrad.space import (
    Bits,
    Choice,
    FixedRank,
    Grassmann,
    Integer,
    Mixture,
    Ordinal,
    Parameter,
    Real,
    RigidMotion,
    Rotation,
    Spd,
    Sphere,
    Spins,
    Stiefel,
    Torus,
    Vector,
)
from natgrad.tls import Tls
from natgrad.trial import Acknowledgement, Result, Trial, TrialState
from natgrad.uncertainty import Uncertainty

__all__ = [
    "Acknowledgement",
    "AlreadyExistsError",
    "Analysis",
    "AsyncClient",
    "AsyncSession",
    "Attempt",
    "Bits",
    "Budget",
    "Choice",
    "Client",
    "CriticalPoint",
    "Distribution",
    "Estimate",
    "EvaluationError",
    "FailedPreconditionError",
    "FixedRank",
    "Flow",
    "Gap",
    "Gaussian",
    "Geometry",
    "Grassmann",
    "Improvement",
    "Integer",
    "InvalidArgumentError",
    "LearnedModel",
    "Limit",
    "Mixture",
    "Moment",
    "NatgradError",
    "NoFeasibleTrialError",
    "NotFoundError",
    "OptimizeResult",
    "Optimum",
    "Ordinal",
    "Overview",
    "Parameter",
    "PermissionDeniedError",
    "Polynomial",
    "Progress",
    "Real",
    "ResourceExhaustedError",
    "Result",
    "Retry",
    "RigidMotion",
    "Rotation",
    "Session",
    "SessionState",
    "Spd",
    "Sphere",
    "Spins",
    "Stiefel",
    "Tls",
    "Torus",
    "Trial",
    "TrialSample",
    "TrialState",
    "UnauthenticatedError",
    "UnavailableError",
    "Uncertainty",
    "UnimplementedError",
    "Update",
    "Vector",
    "connect",
    "connect_async",
    "minimize",
    "plot_limits",
    "plot_parameters",
    "plot_progress",
    "plot_residuals",
    "start_server",
]
