"""The commands of the guide to trade-offs, on shortened jobs."""

import shutil

from support.manual import ROOT


def loosened(text):
    """With few simulations, and limits that the middle of the ranges meets."""
    for strict, loose in {"lower = 85": "lower = 0", "lower = 60": "lower = 0"}.items():
        text = text.replace(strict, loose)
    for bandwidth in ("20e6", "40e6", "50e6"):
        text = text.replace(bandwidth, "1")
    return text.replace("evaluations = 300", "evaluations = 8").replace("ions 100", "ions 2")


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
        ("widened", "minimize power (threshold 1), maximize ugb"),
        ("at-40", "best parameters"),
    ]:
        assert expected in reader.sh(loosened(reader.take(words)))
    reader.sh(reader.take("trade-off.html"))
    assert "ugb" in (reader.folder / "trade-off.html").read_text()
    assert not reader.unread
