"""What holds on every page, without running it."""

import ast
import re
import subprocess

import pytest
import tomllib
from release.surface import stored_surface
from support.manual import PAGES, ROOT, anchors, links, prose, samples
from support.raw_client import SERVICE

COMMAND = re.compile(r"(?:^|[(/]|&& |; |  )natgrad ([a-z][a-z-]*)\b([^|;&#)\n]*)", re.MULTILINE)


@pytest.fixture(scope="module")
def flags(natgrad_binary):
    """Those of each command, from its help."""

    def listed(pattern, *command):
        text = subprocess.check_output([natgrad_binary, *command, "--help"], text=True)
        return re.findall(pattern, text.partition("Examples:")[0], re.MULTILINE)

    return {name: set(listed(r"--?[a-z][\w-]*", name)) for name in listed(r"^  ([a-z][a-z-]*) ")}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = ((ROOT / page).parent / path).resolve() if path else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(str(target.relative_to(ROOT))), link


def test_the_index_has_every_page():
    listed = {f"docs/{link}" for link in links("docs/README.md")}
    assert listed == set(PAGES) - {"README.md", "docs/README.md"}


def test_the_command_line_page_has_every_command(flags):
    cells = " ".join(re.findall(r"^\| (.*?) \|", prose("docs/reference/cli.md"), re.MULTILINE))
    assert set(flags) <= set(re.findall(r"`([a-z][a-z-]*)\b", cells))


def test_the_manual_names_every_flag_key_and_option():
    pages = [page for page in PAGES if page.startswith(("docs/guides/", "docs/reference/"))]
    code = [text for page in pages for text in re.findall(r"`([^`]*)`", prose(page))]
    named = set(re.findall(r"[\w-]+", " ".join(code)))
    offered = set()
    for kind, name, *rest in map(str.split, stored_surface()):
        if kind == "command":
            offered |= {word for word in (name, *rest) if word.startswith("--")}
        elif kind == "algorithm":
            offered |= {name, rest[-1]}
        elif kind in ("job", "environment"):
            offered.add(name.rpartition(".")[2])
    assert offered - named == set()


def test_the_api_page_has_every_call():
    cells = " ".join(re.findall(r"^\| (.*?) \|", prose("docs/reference/api.md"), re.MULTILINE))
    assert set(SERVICE.methods_by_name) <= set(re.findall(r"`(\w+)`", cells))


@pytest.mark.parametrize("page", PAGES)
def test_samples_parse_and_their_commands_exist(page, flags):
    commands = re.findall(r"`([^`]*)`", prose(page).replace("\n", " "))
    commands = [text for text in commands if not text.startswith("natgrad is ")]
    for sample in samples(page):
        if sample.language == "python":
            ast.parse(sample.text)
        elif sample.language == "toml":
            tomllib.loads(sample.text)
        elif sample.language == "sh":
            subprocess.run(["bash", "-n"], input=sample.text, text=True, check=True)
            commands.append(sample.text.replace("\\\n", " "))
    for name, rest in COMMAND.findall("\n".join(commands)):
        assert set(re.findall(r" (--?[a-z][\w-]*)", rest)) <= flags[name], (name, rest)
