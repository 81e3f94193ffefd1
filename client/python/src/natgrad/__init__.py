"""The client of natgrad, a black-box optimization service. Start with `minimize` or `connect`."""

from natgrad._minimize import minimize
from natgrad.analysis import Analysis, CriticalPoint, Flow, Gap, Geometry, Optimum
from natgrad.async_client import AsyncClient, connect_async
from natgrad.async_session import AsyncSession
from natgrad.caller import Caller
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
from natgrad.findings.curves import Curves, TrialCurve
from natgrad.findings.effects import Effects
from natgrad.findings.front import Front
from natgrad.findings.importance import Importance
from natgrad.findings.leeways import Leeway, Leeways
from natgrad.findings.predictions import Axis, Contour, Curve
from natgrad.findings.uncertainty import Uncertainty
from natgrad.limit import Limit
from natgrad.model import LearnedModel, Polynomial
from natgrad.optimize_result import OptimizeResult
from natgrad.overview import Attempt, Improvement, Moment, Overview, TrialSample
from natgrad.plots import (
    plot_contour,
    plot_curves,
    plot_effects,
    plot_front,
    plot_hypervolume,
    plot_importance,
    plot_limits,
    plot_parallel,
    plot_parameters,
    plot_progress,
    plot_residuals,
)
from natgrad.private_server import start_server
from natgrad.progress import Budget, CurveSummary, Estimate, Progress, SessionState, Update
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
from natgrad.trial import Acknowledgement, Measurement, Result, Trial, TrialState

__all__ = [
    "Acknowledgement",
    "AlreadyExistsError",
    "Analysis",
    "AsyncClient",
    "AsyncSession",
    "Attempt",
    "Axis",
    "Bits",
    "Budget",
    "Caller",
    "Choice",
    "Client",
    "Contour",
    "CriticalPoint",
    "Curve",
    "CurveSummary",
    "Curves",
    "Distribution",
    "Effects",
    "Estimate",
    "EvaluationError",
    "FailedPreconditionError",
    "FixedRank",
    "Flow",
    "Front",
    "Gap",
    "Gaussian",
    "Geometry",
    "Grassmann",
    "Importance",
    "Improvement",
    "Integer",
    "InvalidArgumentError",
    "LearnedModel",
    "Leeway",
    "Leeways",
    "Limit",
    "Measurement",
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
    "TrialCurve",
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
    "plot_contour",
    "plot_curves",
    "plot_effects",
    "plot_front",
    "plot_hypervolume",
    "plot_importance",
    "plot_limits",
    "plot_parallel",
    "plot_parameters",
    "plot_progress",
    "plot_residuals",
    "start_server",
]
