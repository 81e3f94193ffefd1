"""An Optuna study's directions as the objectives of a session."""

from collections.abc import Mapping
from typing import Any

from optuna.study import Study

from natgrad import _arguments as check
from natgrad.errors import invalid


def with_goal_of(study: Study, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `create_session`, from the sampler's `settings` and the study."""
    directions = [direction.name.lower() for direction in study.directions]
    count = len(directions)
    if count > check.MAX_OBJECTIVES:
        raise invalid(
            "study", f"has {count} directions; at most {check.MAX_OBJECTIVES} are allowed"
        )
    if count == 1:
        if settings.get("thresholds") is not None:
            raise invalid("thresholds", "need a study with several directions")
        return {**settings, "direction": directions[0]}
    for name in ("objective", "target"):
        if settings.get(name) is not None:
            raise invalid(name, "needs a study with one direction")
    # Optuna's own tables have these names.
    objectives: Any = {f"values_{index}": each for index, each in enumerate(directions)}
    levels = settings.get("thresholds")
    levels = [None] * count if levels is None else check.plain(levels)
    if not isinstance(levels, list | tuple) or len(levels) != count:
        what = f"a list with a number or None for each of the study's {count} directions"
        raise check.expected("thresholds", what, levels)
    thresholds = {
        name: check.optional_number(f"thresholds[{index}]", levels[index])
        for index, name in enumerate(objectives)
    }
    return {**settings, "objectives": objectives, "thresholds": thresholds}
