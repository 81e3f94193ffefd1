"""No two C++ files define one name in one namespace.

The compiler sees one folder at a time, and the linker silently keeps one of two inline definitions.
Code that was compiled for the other then crashes, or reads a wrong constant.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from support.manual import ROOT

FOLDERS = ("base", "bench", "cli", "client", "core", "server", "tests")

# clang-format indents everything but the members of a namespace, so each pattern begins a line.
NAMESPACE_START = r"(?:inline )?namespace (?P<opened>[\w:]*) ?\{"
NAMESPACE_END = r"(?P<closed>\}  // namespace)"
TYPE = r"(?:class|struct|union|enum class|enum) (?:alignas\S+ )?(?P<type>\w+)\s+(?:final|:|\{)"
INLINE_VARIABLE = r"inline [^(={;]*?(?P<variable>\w+)(?:\[\w*\])?\s*[={]"
STATEMENT = re.compile(
    f"^(?:{NAMESPACE_START}|{NAMESPACE_END}|{TYPE}|{INLINE_VARIABLE})", re.MULTILINE
)


def shared_names(source: str) -> Iterator[str]:
    """The full names of the types and inline variables outside of unnamed namespaces."""
    namespaces: list[str] = []
    for statement in STATEMENT.finditer(source):
        if statement["opened"] is not None:
            namespaces.append(statement["opened"])
        elif statement["closed"]:
            namespaces.pop()
        elif all(namespaces):
            yield "::".join([*namespaces, statement["type"] or statement["variable"]])


def clashes(sources: dict[str, str]) -> dict[str, list[str]]:
    """The files of each name that is defined in more than one."""
    files = defaultdict(list)
    for path, source in sources.items():
        for name in set(shared_names(source)):
            files[name].append(path)
    return {name: paths for name, paths in files.items() if len(paths) > 1}


def test_no_name_is_defined_in_two_files():
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
    sources = {
        str(path.relative_to(ROOT)): path.read_text()
        for path in paths
        if path.suffix in (".h", ".cc")
    }
    assert "natgrad::Optimizer" in shared_names(sources["core/optimizer.h"])
    assert clashes(sources) == {}


def test_only_definitions_in_the_same_named_namespace_clash():
    def within(namespace, text):
        return f"namespace {namespace} {{\n{text}\n}}  // namespace {namespace}\n"

    step = "struct Step {\n  struct Part {};\n};"
    private = f"namespace {{\n{step}\n}}  // namespace\n"
    sources = {
        "first.h": within("natgrad", f"{step}\ninline constexpr int kLimit = 1;"),
        "second.h": within("natgrad", "class Step final : public Base {\n  struct Part {};\n};"),
        "private.cc": within("natgrad", f"{private}inline constexpr double kLimit = 2;"),
        "declared.h": within("natgrad", "struct Step;"),
        "server.h": within("natgrad::server", step),
    }
    assert clashes(sources) == {
        "natgrad::Step": ["first.h", "second.h"],
        "natgrad::kLimit": ["first.h", "private.cc"],
    }
