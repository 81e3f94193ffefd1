"""The keywords of SciPy's optimizers that `minimize` refuses, and what to write in their place."""

from collections.abc import Mapping
from typing import Any

from natgrad.errors import invalid

_BUDGET = "write max_evaluations=N, which counts the calls of f"
_TOLERANCE = "natgrad has no tolerance to set. To stop sooner, give max_evaluations= or target="
_SECOND_DERIVATIVES = "natgrad uses no second derivatives, so leave it out"
_AUTOMATIC = "natgrad chooses this itself, so leave it out"

# SciPy takes some of these as keywords and some in `options`.
ADVICE = {
    "method": "leave it out, and natgrad chooses. To name one of its own, write algorithm=",
    "jac": (
        "leave it out, and let f return only the value. To use derivatives, return "
        "ng.Result(value=value, gradient={'x': gradient}) and give algorithm='riemannian-gd'"
    ),
    "hess": _SECOND_DERIVATIVES,
    "hessp": _SECOND_DERIVATIVES,
    "disp": "write progress=True or progress=False",
    "rng": "write seed=N",
    "integrality": "give a space with ng.Integer for those variables, in place of x0 and bounds",
    "vectorized": "f takes one point at a time. To evaluate several at once, write workers=N",
    **dict.fromkeys(["maxiter", "maxfev", "maxfun"], _BUDGET),
    **dict.fromkeys(["tol", "atol", "ftol", "gtol", "xtol", "fatol", "xatol"], _TOLERANCE),
    **dict.fromkeys(
        ["eps", "init", "mutation", "polish", "popsize", "recombination", "strategy", "updating"],
        _AUTOMATIC,
    ),
}


def without_scipy_keywords(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Raises for a keyword of SciPy's, or drops it if it asks for nothing, as `jac=None` does."""
    for keyword, value in settings.items():
        if keyword in ADVICE and value is not None and (keyword != "jac" or value is not False):
            raise invalid(keyword, ADVICE[keyword])
    options = settings.get("options")
    for option in options if isinstance(options, Mapping) else ():
        if option in ADVICE:
            raise invalid(f"options[{option!r}]", ADVICE[option])
    return {keyword: value for keyword, value in settings.items() if keyword not in ADVICE}
