"""The commands of the guide to trade-offs, on shortened jobs."""

import re
import shutil

from support.manual import ROOT


def loosened(text):
    """With few simulations, and limits that the middle of the ranges meets."""
    text = re.sub(r"(lower =|pm >=) (85|60|65)\b", r"\1 0", text)
    text = re.sub(r"[245]0e6", "1", text)
    text = re.sub(r"--max-evaluations \d+", "--max-evaluations 2", text)
    return text.replace("max_evaluations = 300", "max_evaluations = 8")


def test_the_trade_offs_guide(reader):
    folder = shutil.copytree(ROOT / "examples/opamp", reader.folder / "examples/opamp")
    reader.open("docs/guides/trade-offs.md")
    assert reader.take("[goal]") in (folder / "trade-off.toml").read_text()
    for job in folder.glob("*.toml"):
        job.write_text(loosened(job.read_text()))

    for words, expected in [
        ("trade-off.toml", "that no other dominates"),
        ("--front", ", feasible)"),
        ("--importance", "which parameters matter for ugb"),
        ("survey", "how far each parameter may move"),
        ("widened", "minimize power (threshold 1), maximize ugb"),
        ("at-40", "best parameters"),
    ]:
        assert expected in reader.sh(loosened(reader.take(words)))
    reader.sh(reader.take("trade-off.html"))
    assert "ugb" in (reader.folder / "trade-off.html").read_text()
    assert not reader.unread
