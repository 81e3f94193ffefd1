"""The changes that `fork` sends, and its arguments' names for what the server refuses in them."""

import re
from collections.abc import Mapping

from natgrad import _arguments as check
from natgrad._requests.spec import encode_derived
from natgrad.v1 import fork_pb2


def encode_derived_changes(derived: Mapping[str, str | None] | None) -> dict[str, str]:
    """The API drops a derived value whose formula is empty."""
    given = check.named("derived", derived)
    kept = {name: formula for name, formula in given.items() if formula is not None}
    return dict.fromkeys(given, "") | encode_derived(kept)


def argument_of(field: str, changes: fork_pb2.SessionChanges) -> str | None:
    """The argument of `fork` that gave this field of the request's changes."""
    if field == "changes.id":
        return "name"
    if field == "changes.stop_early":
        return "stop_early"
    if field == "changes.objective.metric":
        return "objective"
    if place := re.fullmatch(r"changes\.parameters\[(\d+)\]\.name", field):
        return f"space[{changes.parameters[int(place[1])].name!r}]"
    if name := re.fullmatch(r'changes\.derived\["(.*)"\]', field):
        return f"derived[{name[1]!r}]"
    return None
