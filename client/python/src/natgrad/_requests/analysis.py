"""Turns the keyword arguments of `analyze` into a request."""

from collections.abc import Iterable
from typing import Literal, SupportsFloat, TypedDict

from numpy.typing import ArrayLike

from natgrad import _arguments as check
from natgrad.errors import invalid
from natgrad.v1 import analysis_pb2

FAMILIES = {
    "independence": analysis_pb2.FAMILY_KIND_INDEPENDENCE,
    "pairwise": analysis_pb2.FAMILY_KIND_PAIRWISE,
    "saturated": analysis_pb2.FAMILY_KIND_SATURATED,
    "terms": analysis_pb2.FAMILY_KIND_TERMS,
}
PARAMETERIZATIONS = {
    "natural": analysis_pb2.PARAMETERIZATION_NATURAL,
    "expectation": analysis_pb2.PARAMETERIZATION_EXPECTATION,
}
PARTS = ("geometry", "flows", "critical_points", "facets")


class AnalysisOptions(TypedDict, total=False):
    """The keywords of `analyze`: which optional parts to compute, and their settings."""

    geometry: bool
    flows: bool
    critical_points: bool
    facets: bool
    family: Literal["independence", "pairwise", "saturated", "terms"] | None
    statistics: Iterable[str | Iterable[str]] | None
    hierarchical: bool
    start_expectation: ArrayLike | None
    start_natural: ArrayLike | None
    parameterization: Literal["natural", "expectation"] | None
    duration: SupportsFloat | None


def encode_request(options: AnalysisOptions) -> analysis_pb2.AnalyzeRequest:
    """The caller still has to set the polynomial or session, and the direction."""
    known = AnalysisOptions.__annotations__
    for name in options.keys() - known.keys():
        raise invalid(name, f"is not one of {', '.join(known)}")
    request = analysis_pb2.AnalyzeRequest()
    for part in PARTS:
        setattr(request, part, check.flag(part, options.get(part, False)))
    if (family := options.get("family")) is not None:
        request.family.kind = check.keyword("family", family, FAMILIES)
    if (statistics := options.get("statistics")) is not None:
        for index, each in enumerate(check.listed("statistics", statistics)):
            field = f"statistics[{index}]"
            names = [each] if isinstance(each, str) else check.listed(field, each)
            request.family.statistics.add(variables=[check.text(field, name) for name in names])
    if check.flag("hierarchical", options.get("hierarchical", False)):
        request.family.hierarchical = True
    if eta := check.numbers("start_expectation", options.get("start_expectation")):
        request.start.expectation.extend(eta)
    if theta := check.numbers("start_natural", options.get("start_natural")):
        request.start.natural.extend(theta)
    if (chart := options.get("parameterization")) is not None:
        request.parameterization = check.keyword("parameterization", chart, PARAMETERIZATIONS)
    if (duration := options.get("duration")) is not None:
        request.duration = check.number("duration", duration)
    return request
