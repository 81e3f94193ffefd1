"""The manual's job files for schedulers."""

import re
import shutil

import pytest
from support.manual import ROOT, samples


def samples_with(page, words):
    return [sample.text for sample in samples(f"docs/{page}.md") if words in sample.text]


def test_the_guide(cli, slurm):
    shutil.copytree(ROOT / "examples/heat_sink", cli.folder, dirs_exist_ok=True)
    (slow,) = samples_with("guides/slurm", "import subprocess")
    (cli.folder / "slow.py").write_text(slow.replace("0.05", "0"))
    (command,) = samples_with("guides/slurm", "slow.py")
    (table,) = samples_with("guides/slurm", '--ntasks=1"')
    job = re.sub(r"(?m)^command = .*\n", command, (cli.folder / "job.toml").read_text())
    job = job.replace("max_evaluations = 60", "max_evaluations = 2").replace("200", "2000")
    (cli.folder / "job.toml").write_text(job + table + 'poll_interval = "0.1s"')
    cli("run", "job.toml")
    trials = cli.trials(session="heat-sink")
    assert trials[0]["value"] == 69.224
    assert slurm.submitted() == [1, 2]
    slurm.check_nothing_left()


@pytest.mark.parametrize("table", samples_with("reference/schedulers", "[scheduler]"))
def test_the_reference_pages_tables_are_valid(cli, table):
    cli.job(more=re.sub(r"(?m)^folder = .*", "", table))
    assert cli.json("cancel", "job.toml") == {"removed": 0, "finished": 0}
