"""Imports in the Python client run one way, between its modules and between its subpackages.

Imports inside functions and under TYPE_CHECKING count too, since they only hide a cycle.
"""

import ast
import graphlib
from collections import defaultdict
from collections.abc import Iterator

import pytest
from support.manual import ROOT

SOURCE = ROOT / "client/python/src"

Graph = dict[str, set[str]]


def imported_modules(source: str, modules: set[str]) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "the client's imports are absolute"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in modules else node.module


def import_graph(sources: dict[str, str]) -> Graph:
    modules = set(sources)
    return {name: set(imported_modules(text, modules)) & modules for name, text in sources.items()}


def by_subpackage(graph: Graph) -> Graph:
    """The same graph with one node for each subpackage."""

    def top(module: str) -> str:
        return ".".join(module.split(".")[:2])

    merged = defaultdict(set)
    for module, imported in graph.items():
        merged[top(module)] |= set(map(top, imported)) - {top(module)}
    return merged


def require_no_cycle(sources: dict[str, str]) -> None:
    graph = import_graph(sources)
    graphlib.TopologicalSorter(graph).prepare()
    graphlib.TopologicalSorter(by_subpackage(graph)).prepare()


def test_the_client_has_no_import_cycle():
    sources = {
        ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): (
            path.read_text()
        )
        for path in SOURCE.rglob("*.py")
    }
    assert "natgrad._optimize.loop" in import_graph(sources)["natgrad.session"]
    require_no_cycle(sources)


@pytest.mark.parametrize(
    "sources",
    [
        {"p.a": "import p.b", "p.b": "if TYPE_CHECKING:\n    from p.a import A"},
        {"p.s.a": "import p.s.b", "p.s.b": "def f():\n    from p.s import a"},
        {"p.s.a": "import p.b", "p.b": "import p.s.c", "p.s.c": ""},
    ],
    ids=["for types", "in a function", "through a subpackage"],
)
def test_a_hidden_cycle_is_found(sources):
    with pytest.raises(graphlib.CycleError):
        require_no_cycle(sources)
