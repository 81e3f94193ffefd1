"""How reals reach a simulator, and the formats of placeholders."""

import json
import math
import shutil

import pytest
import yaml

REALS = [24.0, 1e-4, -3e-5, 1e5, 0.1 + 0.2, -1.2345678901234567e-19, 5e-324, 1e22]
TEXTS = (
    "24.0 0.0001 -0.00003 100000.0 0.30000000000000004 -0.00000000000000000012345678901234568"
    " 5.0e-324 1.0e+22"
)


def fixed(value):
    return f'{{ type = "real", lower = {value!r}, upper = {value!r} }}'


def test_a_real_has_a_point_and_is_exact_by_every_way(cli, server):
    space = "\n".join(f"r{i} = {fixed(real)}" for i, real in enumerate(REALS))
    space += '\ns = { type = "spins", size = 1 }\nn = { type = "integer", lower = 3, upper = 3 }'
    words = [f"{{{{r{i}}}}}" for i in range(len(REALS))]
    (cli.folder / "in.yaml").write_text(f"[{', '.join(words)}]")
    script = 'cat > "$NOTES/stdin"; cp in.yaml "$NOTES/seen"; echo "$ALL" > "$NOTES/all"; echo 1'
    more = f'stdin = "json"\ntemplates = ["in.yaml"]\nenvironment.ALL = "{" ".join(words)}"'
    cli.job(command=["sh", "-c", script, "{{s[0]}}", "{{n}}", *words], space=space, more=more)

    spin, count, *arguments = cli.json("run", "job.toml", "--dry-run")["command"][3:]
    assert (abs(int(spin)), count) == (1, "3")
    assert arguments == cli.note("all") == TEXTS.split()
    assert yaml.safe_load((cli.folder / "seen").read_text()) == REALS
    *reals, [spin], count = json.loads((cli.folder / "stdin").read_text())["params"].values()
    assert (repr(reals), type(spin), type(count)) == (repr(REALS), int, int)

    cli("create", "job.toml", "--server", server.address)
    assignments = cli("ask", "job", "--server", server.address).stdout
    assert all(f"param_r{i}='{text}'" in assignments for i, text in enumerate(TEXTS.split()))


def test_formats_write_as_printf_does(cli):
    space = f"""e = {{ type = "real", lower = 2, upper = 3, initial = {math.e} }}
p = {{ type = "real", lower = 2, upper = 3, initial = {math.e} }}
w = {fixed(24.0)}
n = {{ type = "integer", lower = 7, upper = 7 }}
v = {{ type = "vector", size = 2, lower = 1.5, upper = 1.5 }}
k = {{ type = "choice", options = ["al", "al2"], initial = "al" }}"""
    expected = {
        "{{e|8.3f}}": ["   2.718"],
        "{{ p | %+.4E }}": ["+2.7183E+00"],
        "<{{p|-9.5g}}>": ["<2.7183   >"],
        "{{w|#.0f}}{{w|4d}}": ["24.  24"],
        "{{n|03d}}/{{n|.1f}}": ["007/7.0"],
        "{{v|.2f}}": ["1.50", "1.50"],
        "{{v[1]|5.1f}}{{k|-4s}}": ["  1.5al  "],
        "{{trial.id|04d}}": ["0001"],
    }
    cli.job(command=["sh", "-c", "echo 1", *expected], space=space)
    command = cli.json("run", "job.toml", "--dry-run")["command"]
    assert command[3:] == [word for words in expected.values() for word in words]


@pytest.mark.parametrize(
    ("parameter", "placeholder", "cause"),
    [
        (fixed(12345.5), "{{x|8.3f}}", "{{x|8.3f}}: 12345.5 needs 9 columns, and its field has 8"),
        (
            '{ type = "real", lower = 0, upper = 1, values = [0.25] }',
            "{{x|.1f}}",
            "0.25 would be written as 0.2, which is another value",
        ),
        ('{ type = "choice", options = ["steel"] }', "{{x|.1f}}", "steel is not a number"),
    ],
)
def test_a_format_that_cannot_hold_the_point_fails_its_trial(cli, parameter, placeholder, cause):
    (cli.folder / "deck").write_text(placeholder)
    space = f'x = {parameter}\ny = {{ type = "real", lower = 0, upper = 1 }}'
    script = 'touch "$NOTES/ran"; echo {{y}}'
    cli.job(command=["sh", "-c", script], space=space, more='templates = ["deck"]', evaluations=1)
    cli("run", "job.toml", code=5)
    assert cause in cli.trials()[0]["reason"]
    assert not (cli.folder / "ran").exists()


def real(lower, upper, more=""):
    return f'{{ type = "real", lower = {lower}, upper = {upper}{more} }}'


@pytest.mark.parametrize("search", ["", "noisy = true", 'schedule = "generational"'])
def test_a_stored_point_is_the_one_that_the_simulator_got(cli, search):
    space = f"""a = {real(0.0004, 0.9996)}
b = {real(1.04e-9, 9.97e3, ", log = true")}
c = {real(-200, 200, ", initial = 123.456")}
v = {{ type = "vector", size = 3, lower = -0.996, upper = 0.996 }}"""
    words = ["a|8.3f", "b|.1e", "c|.2f", "c|.3g", "c", "v[0]|.1f", "v|.4f"]
    script = 'echo "$@" >> "$NOTES/seen"; echo "$2"'
    command = ["sh", "-c", script, "sh", "{{trial.id}}", *(f"{{{{{word}}}}}" for word in words)]
    # The second run continues from a stored search.
    for evaluations in (20, 40):
        cli.job(command=command, space=space, search=search, evaluations=evaluations)
        cli("run", "job.toml")

    rows = [map(float, line.split()) for line in (cli.folder / "seen").read_text().splitlines()]
    seen = {trial_id: numbers for trial_id, *numbers in rows}
    trials = cli.trials()
    assert [trial["state"] for trial in trials] == ["completed"] * 40
    for trial in trials:
        a, b, c, v = (trial["params"][name] for name in "abcv")
        assert seen[trial["id"]] == [a, b, c, c, c, v[0], *v]
        assert 0.001 <= a <= 0.999
        assert 1.1e-9 <= b <= 9.9e3
        assert abs(v[0]) <= 0.9
    assert trials[0]["params"]["c"] == 123
    assert any(round(trial["params"]["v"][1], 1) != trial["params"]["v"][1] for trial in trials)


def test_a_coarse_format_has_each_of_its_values_evaluated_once(cli):
    command = ["sh", "-c", 'echo "$1" >> "$NOTES/seen"; echo "$1"', "sh", "{{x|.1f}}"]
    cli.job(command=command, space=f"x = {real(0, 1)}", evaluations=50)
    cli("run", "job.toml")
    assert sorted(cli.note("seen")) == [f"{tenths / 10:.1f}" for tenths in range(11)]


@pytest.mark.parametrize(("guess", "written"), [(0.0004, "0.001"), (0.9996, "0.999")])
def test_rounding_stays_within_the_bounds(cli, guess, written):
    space = "x = " + real(0.0004, 0.9996, f", initial = {guess}")
    cli.job(command=["echo", "{{x|.3f}}"], space=space)
    assert cli.json("run", "job.toml", "--dry-run")["command"][1] == written


def test_a_fine_format_leaves_the_search_as_it_is(cli):
    def points(placeholder):
        cli.job(command=["sh", "-c", "echo 1", placeholder], evaluations=4)
        cli("run", "job.toml", "--workers", 1)
        values = [trial["params"]["x"] for trial in cli.trials()]
        shutil.rmtree(cli.folder / "natgrad-data")
        return values

    assert points("{{x|.6e}}") == [float(f"{x:.6e}") for x in points("{{x}}")]


@pytest.mark.parametrize(
    ("parameter", "placeholder", "cause"),
    [
        (fixed(0.0004), "{{x|.3f}}", "too few digits to write 4e-04"),
        (real(0.11, 0.19), "{{x|.1f}}", "too few digits to write two values from 0.11 to 0.19"),
        (real(1e-6, 1, ", log = true"), "{{x|.3f}}", "would be written as 0; use more decimals"),
        ('{ type = "sphere", size = 3 }', "{{x|.3f}}", "off its manifold; use .16e"),
    ],
)
def test_a_format_that_is_too_coarse_is_refused_before_any_trial(
    cli, parameter, placeholder, cause
):
    cli.job(command=["echo", placeholder], space=f"x = {parameter}")
    message = cli("run", "job.toml", code=2).stderr
    assert "job.toml:" in message
    assert cause in message


@pytest.mark.parametrize("form", ["8.3", "n", "999f", ".2s", "", "*f"])
def test_an_unknown_format_is_refused_before_any_trial(cli, form):
    cli.job(command=["echo", f"{{{{x|{form}}}}}"])
    assert "unknown format" in cli("run", "job.toml", code=2).stderr
