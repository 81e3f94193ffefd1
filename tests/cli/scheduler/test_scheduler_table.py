import pytest

COMMANDS = 'submit = ["q"]\npoll = ["p"]\ncancel = ["c", "{{scheduler.id}}"]\n'
SLURM = 'type = "slurm"\n'


@pytest.mark.parametrize(
    ("simulator", "table", "error"),
    [
        ("", "max_jobs = 2", 'scheduler: needs type = "slurm"'),
        ("", 'type = "slrum"', 'scheduler.type: "slrum" is unknown'),
        ("", SLURM + "max_job = 2", "scheduler.max_job: unknown key"),
        ("", SLURM + "max_jobs = 0", "scheduler.max_jobs: must"),
        ("", SLURM + "poll_interval = 0.001", "scheduler.poll_interval: must be at least 10ms"),
        ("", SLURM + "latency = 1", "scheduler.latency: must be at least 2s"),
        ("", SLURM + 'folder = "~/work"', "scheduler.folder: must be written out"),
        ("", SLURM + 'options = "--ntasks=2"', "scheduler.options: must be a list"),
        ("", SLURM + 'options = ["--wait"]', "--wait cannot be used"),
        ("", SLURM + 'options = ["-J", "wing"]', "-J cannot be used"),
        ("", SLURM + 'options = ["--clusters=b"]', "export SLURM_CLUSTERS"),
        ("", SLURM + 'options = ["--signal=TERM@60"]', "--signal needs B:"),
        ("", SLURM + 'options = ["--signal", "R:10"]', "--signal needs B:"),
        ("", SLURM + 'setup = "#SBATCH --signal=USR1"', "scheduler.setup: --signal needs B:"),
        ("", SLURM + 'setup = "#SBATCH -n 2 --array=1-4"', "--array=1-4 cannot be used"),
        ('files = ["scratch"]', SLURM + 'folder = "scratch"', "must lie outside scratch"),
        ("", SLURM + 'options = ["-n{{y}}"]', "unknown placeholder"),
        ("", SLURM + COMMANDS, 'scheduler.submit: is not for type = "slurm"'),
        ("", COMMANDS + 'options = ["-q"]', "put the options into `submit`"),
        ("", 'submit = ["q"]', "scheduler.poll: must list a program"),
        ("", COMMANDS.replace(', "{{scheduler.id}}"', ""), "must say which job to cancel"),
        ("", COMMANDS.replace('["p"]', '["p", "{{x}}"]'), "unknown placeholder"),
        ('environment."a.b" = "1"', SLURM, "cannot be set by a scheduler's script"),
    ],
)
def test_mistakes_are_refused_with_their_place(cli, simulator, table, error):
    cli.job(more=f"{simulator}\n[scheduler]\n{table}")
    errors = cli("run", "job.toml", code=2).stderr
    assert "job.toml:" in errors
    assert error in errors
    assert cli.names(cli.folder) == ["job.toml", "scratch"]


def test_a_pasted_batch_header_is_accepted(cli):
    header = "#SBATCH -J wing -A a-W --wait-all-nodes=1\\n#SBATCH --signal=B:TERM@60"
    cli.job(more=f'[scheduler]\n{SLURM}setup = "{header}"')
    assert cli.json("cancel", "job.toml") == {"removed": 0, "finished": 0}


def test_a_persistent_simulator_is_refused(cli):
    cli.job(command=["solve"], more=f"persistent = true\n[scheduler]\n{SLURM}")
    assert "simulator.persistent: cannot be used" in cli("run", "job.toml", code=2).stderr


def test_there_is_nothing_to_cancel_without_a_scheduler(cli):
    cli.job()
    assert "has no [scheduler]" in cli("cancel", "job.toml", code=2).stderr
