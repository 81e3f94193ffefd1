"""The reference pages' commands and job files, with small programs for the simulators they name."""

import json
import shutil

import pytest
from support.manual import ROOT

NAME = 'name = "sample"\n'
X = 'space.x = { type = "real", lower = -1, upper = 1 }\n'
LAST = 'echo "$1"'
GAIN_AND_POWER = "metrics = { gain = 'gain (\\S+)', power = 'power (\\S+)' }\n"


def run_job(reader, text, evaluations=5):
    """Returns the trials."""
    reader.write("job.toml", text if "[budget]" in text else f"{text}[budget]\n")
    reader.sh(
        f"sed -i '/^max_evaluations/d; /^.budget.$/a max_evaluations = {evaluations}' job.toml\n"
        "natgrad run job.toml --workers 2"
    )
    name = json.loads(reader.sh("natgrad list --data natgrad-data --json"))[0]["id"]
    lines = reader.sh(f"natgrad export {name} --data natgrad-data --json").splitlines()
    assert len(lines) == evaluations
    return [json.loads(line) for line in lines]


@pytest.fixture
def filter_job(reader):
    """The example's job, cut short, and with a limit that every circuit meets."""
    shutil.copytree(ROOT / "examples/filter", reader.folder / "examples/filter")
    shutil.copy(ROOT / "examples/filter/filter.cir", reader.folder)
    text = (ROOT / "examples/filter/job.toml").read_text().replace("6000", "20")
    text = text.replace("upper = 1e-3", "upper = 1e300")
    reader.write("examples/filter/job.toml", text)
    return text


@pytest.mark.parametrize(
    ("page", "words", "head", "program", "script", "metrics"),
    [
        (
            "reference/job-files",
            "beam.in",
            "",
            "solve",
            'echo "total mass = $(cat $1)"; echo "peak $3" > stress.txt',
            {"mass", "stress"},
        ),
        (
            "reference/job-files",
            "derivatives",
            NAME + X,
            "solve",
            """echo '{"derivatives": [1]}' > out.json; echo "g1 = -1"; echo "$1" """,
            {"value"},
        ),
        (
            "reference/job-files",
            "forces.csv",
            NAME + X + 'goal.metric = "mass"\nsimulator.command = ["solve", "{{x}}"]\n',
            "solve",
            """echo "total mass = $1"; printf 'Cd\\n0.3\\n' > forces.csv
            echo '{"cases": [{"stress": 2}]}' > result.json""",
            {"mass", "stress", "drag"},
        ),
        (
            "reference/job-files",
            "cooler",
            "",
            "cool",
            'echo "idle $1 load $3"',
            {"idle", "load", "area", "worst"},
        ),
        (
            "reference/spaces",
            "[space]",
            NAME + 'simulator.command = ["solve"]\nsimulator.stdin = "json"\n',
            "solve",
            "echo 1",
            {"value"},
        ),
        (
            "reference/sessions",
            "[goal]",
            NAME + X + 'simulator.command = ["solve", "{{x}}"]\n' + GAIN_AND_POWER,
            "solve",
            'echo "gain $1 power 0.1"',
            {"gain", "power"},
        ),
        (
            "reference/algorithms",
            "bipop",
            NAME + X + 'simulator.command = ["solve", "{{x}}"]\n',
            "solve",
            LAST,
            {"value"},
        ),
        ("reference/workers", "retry", NAME + X, "solve", LAST, {"value"}),
        ("reference/manifolds", "./render", NAME, "render", 'echo "$8"', {"value"}),
        (
            "reference/drivers",
            "dakota",
            "",
            "driver.sh",
            """awk '$2 == "w" { print $1; print -1 }' "$1" > "$2" """,
            {"area", "stress"},
        ),
        (
            "reference/drivers",
            "nomad",
            NAME + X,
            "bb.exe",
            'echo $(cat "$1") -1 -1',
            {"value", "output_2", "output_3"},
        ),
        (
            "reference/algorithms",
            "graph = ",
            NAME + 'space.x = { type = "spins", size = 3 }\nsimulator.command = ["sum", "{{x}}"]\n',
            "sum",
            "echo $(($1 * $2 + $2 * $3))",
            {"value"},
        ),
    ],
)
def test_job_files(reader, page, words, head, program, script, metrics):
    reader.open(f"docs/{page}.md")
    reader.environment["PATH"] = f"{reader.folder}:{reader.environment['PATH']}"
    reader.program(program, script)
    reader.write("beam.in", "{{width}}")
    trials = run_job(reader, head + reader.take(words))
    assert all(trial["feasible"] and set(trial["metrics"]) == metrics for trial in trials)


def test_a_persistent_simulator_and_checking_a_job(reader):
    reader.open("docs/reference/workers.md")
    head = "import json, sys\nload_model = lambda: lambda params: 2 * params['x']\n"
    reader.write("model.py", head + reader.take("load_model"))
    simulator = '[simulator]\npersistent = true\ncommand = ["python3", "{{job.dir}}/model.py"]\n'
    trials = run_job(reader, NAME + X + simulator, evaluations=17)
    assert all(trial["value"] == 2 * trial["params"]["x"] for trial in trials)
    reader.sh(reader.take("--dry-run"))
    assert (reader.folder / "natgrad-trials/sample/trial-17").is_dir()


def test_a_run_and_moving_its_results(reader, filter_job):
    reader.open("docs/reference/cli.md")
    reader.sh(reader.take("examples/filter/job.toml"))
    assert "ringing_volts" in (reader.folder / "filter.html").read_text()

    reader.open("docs/reference/moving-data.md")
    reader.write("wider.toml", filter_job.replace('"filter"', '"larger"').replace("1e5", "1e6"))
    assert "20 imported" in reader.sh(reader.take("wider.toml"))
    reader.serve("natgrad serve")
    reader.write("other.toml", filter_job.replace('"filter"', '"other"'))
    reader.sh("natgrad create other.toml\n" + reader.take("--bounds") + reader.take("import other"))
    sessions = json.loads(reader.sh("natgrad list --json"))
    imported = {session["id"]: session["progress"]["imported"] for session in sessions}
    assert imported == {"filter": "0", "larger": "20", "wider": "20", "other": "20"}


def shorten_opamp_job(reader, name):
    """Cuts it short, and gives it limits that the middle of the ranges meets."""
    job = shutil.copytree(ROOT / "examples/opamp", reader.folder / "examples/opamp") / name
    text = (
        job.read_text().replace("lower = 50e6", "lower = 5e6").replace("lower = 60", "lower = 30")
    )
    job.write_text(text.replace("max_evaluations = 300", "max_evaluations = 9"))


def test_the_opamp_guide(reader):
    shorten_opamp_job(reader, "job.toml")
    reader.open("docs/guides/opamp.md")
    assert "best parameters" in reader.sh(reader.take("--dry-run"))
    reader.sh(reader.take("opamp.html"))
    assert "ugb_ss" in (reader.folder / "opamp.html").read_text()
    assert "9 imported" in reader.sh(reader.take("slower.toml"))


def test_the_corners_guide(reader):
    shorten_opamp_job(reader, "corners.toml")
    reader.open("docs/guides/corners.md")
    job = (ROOT / "examples/opamp/corners.toml").read_text()
    assert all(line in job for line in reader.take("[derived]").splitlines())
    assert "= min(gain_tt, gain_ss, gain_ff)" in reader.sh(reader.take("--dry-run"))
    assert "metrics.ugb" in reader.sh(reader.take("--order-by"))
    # So short a search need not meet the new limit.
    assert "9 imported" in reader.sh(reader.take("steady.toml").replace("upper = 2", "upper = 99"))
    assert not reader.unread


def test_a_shell_script_and_a_backup(reader, server):
    reader.use_server(server.address)
    reader.open("README.md")
    reader.write("job.toml", reader.take("[space]").replace("200", "6"))
    reader.program("solve", '[ -e tried ] && echo "$1" || { touch tried; exit 3; }')
    reader.open("docs/reference/cli.md")
    reader.sh("natgrad create job.toml\n" + reader.take("natgrad ask"))
    reader.open("docs/guides/backup.md")
    reader.sh(reader.take("monday.backup"))
    assert "5 completed, 1 failed" in reader.sh("natgrad show beam --data natgrad-data")


def test_analysis(reader):
    space = 'name = "glass"\nspace.s = { type = "spins", size = 6 }\n'
    reader.program("energy", "echo $(($1 * $2 - $2 * $3 + $4 * $5 - $6))")
    search = '[search]\nalgorithm = "sparse-sngd"\nseed = 1\nschedule = "generational"\n'
    run_job(reader, space + search + '[simulator]\ncommand = ["./energy", "{{s}}"]\n', 64)
    reader.open("docs/reference/analysis.md")
    reader.write("couplings.txt", reader.take("Lines are summed"))
    assert reader.sh(reader.take("couplings.txt")).count("bound") >= 3
    assert "saddle" in reader.sh(reader.take("--start-expectation"))
