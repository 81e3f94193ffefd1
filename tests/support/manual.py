"""Reads the README and the pages of docs/."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Sample:
    language: str
    text: str


def samples(page: str) -> list[Sample]:
    return [Sample(*found) for found in FENCE.findall((ROOT / page).read_text())]


def prose(page: str) -> str:
    return FENCE.sub("", (ROOT / page).read_text())


def links(page: str) -> list[str]:
    """The targets of links and pictures, without those on other sites."""
    text = re.sub(r"`[^`]*`|^    .*", "", prose(page), flags=re.MULTILINE)
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in target]


def anchors(page: str) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
