"""Flags, job-file keys, options, routes, metrics and Python names only ever grow."""

import natgrad as ng
import pytest
from release.surface import python_names, read_surface, stored_surface


@pytest.fixture(scope="module")
def surface(natgrad_binary, tmp_path_factory):
    return read_surface(natgrad_binary, tmp_path_factory.mktemp("surface"))


def test_nothing_public_is_gone_or_changed(surface):
    assert not sorted(stored_surface() - surface), "programs rely on these"


def test_all_that_is_public_is_listed(surface):
    assert not sorted(surface - stored_surface()), (
        "add these as docs/reference/compatibility.md says"
    )


@pytest.mark.parametrize(
    "changed",
    [
        pytest.param(lambda self, number=1, *, wait=True: None, id="renamed"),
        pytest.param(lambda self, count=2, *, wait=True: None, id="another default"),
        pytest.param(lambda self, wait=True, count=1: None, id="moved"),
        pytest.param(lambda self, count=1, *, wait=True, worker: None, id="newly required"),
    ],
)
def test_a_breaking_change_of_arguments_is_noticed(monkeypatch, changed):
    before = set(python_names())
    monkeypatch.setattr(ng.Session, "ask", changed)
    assert before - set(python_names())


def test_a_new_optional_argument_breaks_nothing(monkeypatch):
    before = set(python_names())
    monkeypatch.setattr(ng.Session, "ask", lambda self, count=1, *, wait=True, new=0: None)
    assert before < set(python_names())
