"""Sets up libEnsemble so that a generator can tell a missing output from a true 0.

libEnsemble copies a simulator's dict into an array of zeros, and hands the generator that array
without a status. Only the simulator's side still knows what was missing. So the simulator is
wrapped, and reports that in a further field of the history.
"""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gest_api.vocs import VOCS, Observable

from natgrad import _arguments as check
from natgrad._integration.gest_inputs import Layout

# Has a flag for each of `output_names`, which is set if the simulator did not give that output.
MISSING_FIELD = "natgrad_missing"
# libEnsemble's own field. It is False for a point of a restart's history that has no result yet.
ENDED_FIELD = "sim_ended"

Simulator = Callable[..., Mapping[str, Any] | None]


def output_names(vocs: VOCS) -> list[str]:
    """Sorted, since the order of observables may differ between runs."""
    return sorted({*vocs.observables, *vocs.constraints, *vocs.objectives})


def make_specs(
    generator: object, vocs: VOCS, simulator: Simulator, gen_settings: Mapping[str, Any]
) -> dict[str, Any]:
    from libensemble.specs import GenSpecs, SimSpecs

    if not callable(simulator):
        raise check.expected("simulator", "a function of a dict", simulator)
    fields = {**vocs.observables, **vocs.constraints, **vocs.objectives}
    layouts = {name: Layout(f"vocs[{name!r}]", name, fields[name]) for name in output_names(vocs)}
    with_flags = vocs.model_copy(deep=True)
    with_flags.observables[MISSING_FIELD] = Observable(dtype=(bool, (len(layouts),)))
    gen_specs = GenSpecs(generator=generator, vocs=with_flags, **gen_settings)
    gen_specs.inputs = [*gen_specs.inputs, ENDED_FIELD]
    flagging = functools.partial(_simulate_and_flag, simulator, layouts)
    return {"gen_specs": gen_specs, "sim_specs": SimSpecs(simulator=flagging, vocs=with_flags)}


def has_ended(row: Mapping[str, Any]) -> bool:
    return bool(row.get(ENDED_FIELD, True))


def without_missing_outputs(row: Mapping[str, Any], names: list[str]) -> Mapping[str, Any]:
    """`names` are the `output_names`."""
    flags = row.get(MISSING_FIELD)
    if not isinstance(flags, np.ndarray):
        return row
    missing = {name for name, is_missing in zip(names, flags, strict=True) if is_missing}
    return {name: value for name, value in row.items() if name not in missing}


def _simulate_and_flag(
    simulator: Simulator, layouts: dict[str, Layout], inputs: dict[str, Any], /, **keywords: Any
) -> dict[str, Any]:
    returned = simulator(inputs, **keywords)
    outputs: dict[str, Any] = {MISSING_FIELD: []}
    for name, layout in layouts.items():
        value = None if returned is None else returned.get(name)
        is_missing = check.is_missing(value) or np.ma.is_masked(value)
        outputs[MISSING_FIELD].append(is_missing)
        if not is_missing:
            outputs[name] = value
        elif layout.element_type is None or layout.element_type.kind == "f":
            outputs[name] = math.nan  # So that the user does not read a 0 in the history either.
    return outputs
