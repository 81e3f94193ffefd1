"""What a job reads from a simulator's output: the right number, or a failure."""

import math

import pytest

NO_VALUE = math.nan
REFUSED = None


def read_each(cli, source, outputs):
    """Reads each output as a side metric of one trial. An output that is refused is absent."""
    metrics = ["[metrics]", "value = '(1)'"]
    for i, (place, text) in enumerate(outputs):
        (cli.folder / "out").mkdir(exist_ok=True)
        (cli.folder / f"out/{i}").write_bytes(text if isinstance(text, bytes) else text.encode())
        key = f", {source} = '{place}'" if source else ""
        metrics.append(f"m{i} = {{ file = '{i}'{key} }}")
    cli.job('cp "$NOTES"/out/* .; echo 1', more="\n".join(metrics), evaluations=1)
    process = cli.start("run", "job.toml")
    process.communicate()
    [trial] = cli.trials()
    return [trial["metrics"].get(f"m{i}") for i in range(len(outputs))]


def check(cli, source, cases):
    read = read_each(cli, source, [case[:2] for case in cases])
    wrong = [
        (*case, found)
        for case, found in zip(cases, read, strict=True)
        if repr(found and float(found)) != repr(case[2] and float(case[2]))
    ]
    assert not wrong, "\n".join(map(repr, wrong))


ORDINARY = {
    "0.5": 0.5,
    "step 3 loss -2.5e-3": -2.5e-3,
    "Result: 42\nDone.": 42,
    "x = 1, f(x) = 2.": 2,
    "R^2 = 0.9": 0.9,
    "L/D=12.5": 12.5,
    "[1.0, 2.0]": 2,
    '{"loss": 0.5}': 0.5,
    "efficiency 93.5%": 93.5,
    "angle 45°": 45,
    "current 5 nA": 5,
    "step 1 234.5": 234.5,
    "INFO - 5": 5,
    "x1:0.5": 0.5,
    "ans =\n\n    0.5000\n": 0.5,
    "f 0.5\nwritten to run_3/out.txt by python3.11": 0.5,
    "f 0.5\nWarnings: none": 0.5,
    "f 0.5\nnone of the limits is active": 0.5,
    "f 0.5\n*** Normal termination ***": 0.5,
    "f 0.5\n" + "*" * 60: 0.5,
    "f 0.5\n--------\n========": 0.5,
    "f 0.5\n*** Finished\nnote: nothing to save": 0.5,
    "step 3 val.acc:1": 1,
    "*** mass = 5 ***": 5,
    "*** 0.125 ***": 0.125,
    "***********\n* f = 0.5 *\n***********": 0.5,
    "f 0.5\n=-------=\nJOB DONE.\n=-------=": 0.5,
    "f 0.5\nFailed steps: none": 0.5,
    "p = 0.125 **": 0.125,
    "0.125\n" + "*" * 60: 0.125,
    "{0}\n0.125\n{0}".format("*" * 20): 0.125,
    "run 7\n{0}\n  mass = 0.125\n{0}".format("*" * 30): 0.125,
    "{0}\nResults\n{0}\nmass = 0.125\n{0}".format("*" * 30): 0.125,
    '{"loss":0.125,"error":null}': 0.125,
    "{'mass': 0.125, 'error': None}": 0.125,
    "mass = 0.125\nError: none": 0.125,
    "loss = 0.125, error = None": 0.125,
    "x = 0.5, error = 0.125": 0.125,
    "mass = 0.125, status = ok": 0.125,
    "mass 0.125\nlicense: none required": 0.125,
    "loss: **0.125**": 0.125,
    "0.125\n**********\nNormal termination\n**********": 0.125,
    '{"loss": 0.125, "error": null}': 0.125,
    "f 0.5\nActive limits: none": 0.5,
    "f 0.5\nExceptions: []\nNotes:": 0.5,
    "f 0.5\nAll checks passed, none failed.": 0.5,
    "step 4: stress = inf": math.inf,
}
DECORATED = {
    "a = 9.81 m/s^2": 9.81,
    "a = 9.81 m/s**2": 9.81,
    "a = 9.81 m/s²": 9.81,
    "rho = 12.5 kg m^-3": 12.5,
    "rho = 12.5 kg m^{-3}": 12.5,
    "rate 4.5 1/s": 4.5,
    "rate 4.5 [1/s]": 4.5,
    "g = 1.5 ± 0.1": 1.5,
    "(1.5±0.1)": 1.5,
    "g = 1.5 +/- 0.1 dB": 1.5,
    "tensor(0.125, device='cuda:0')": 0.125,
    "tensor(-0.125, device='cuda:0', grad_fn=<MseLossBackward0>)": -0.125,
    "np.float64(0.125)": 0.125,
    "array([0.125], dtype=float32)": 0.125,
    "tf.Tensor([0.125], shape=(1,), dtype=float32)": 0.125,
    "f    0.125\nName: 3, dtype: float64": 0.125,
    '[1] 0.125\n[1] "done"': 0.125,
    "step 3\nEnergy.......76.02": 76.02,
    "loss \x1b[1;32m0.25\x1b[0m\x1b[K": 0.25,
    "loss 0.5\rloss 0.25\r": 0.25,
    "2031-01-02 12:30:45,123 loss 0.25\n2031-01-02 12:30:46,001 INFO done": 0.25,
    "loss 0.25\n[12:30:45] done": 0.25,
    "loss 0.25\nsaved /scratch/17/out\nmodel.py:12: UserWarning: old": 0.25,
    "cost 1\u202f234.5": 1234.5,
    "cost 1'234.5": 1234.5,
    "cost \u20135": -5,
    "f = 0.15E 03": 150,
    "f = -2.5000-241": -2.5e-241,
    "f = 1.5Q+03": 1500,
    "f = 1e-999": 0,
    "step 2 f = 1.#INF00": math.inf,
    "step 2 f = -∞": -math.inf,
}
MISSING = [
    "stress = ********",
    "        0.1250000000\n" + "*" * 20,
    "stress:\n" + "*" * 20,
    "step 4: stress = ERROR (singular)",
    "t = 0.5, stress = ERROR (code 3)",
    "step 4: stress = singular",
    "step 4 stress =  MPa",
    '{"step": 3, "error": null}',
    "t = 0.5, error = 0.1\nt = 1.5, error = None",
    "stress ******** MPa",
    "stress undefined MPa",
    "None MPa",
    "| 3 | -- |",
    "stress missing (no data)",
    "step 4\n" + "*" * 60,
    "{0}{0}{0}\n{1}".format("        0.1250000000", "*" * 60),
    "step 4 stress None MPa",
    "time 0.5 flux N/A W/m^2",
    "  3  1.50********",
    "********",
    "******** MPa",
    "*** stress = ********",
    "[1] NA",
    "numeric(0)",
    "loss = None",
    "None",
    "loss: N/A (no data)",
    '{"step": 3, "loss": null}',
    "loss <NA>",
    "loss = []",
    "loss = --",
    "loss = undefined",
    "loss = #DIV/0!",
    "gain = failed",
    "gain: ERROR",
    "stress: None MPa",
    '{"loss":null}',
    '{"loss": "NA"}',
    "loss = \nDone",
    "loss:",
    "f = -1.#IND00",
    "f = 1.#QNAN",
    "f = -nan(ind)",
    "f = NaNQ",
    "tensor(nan, device='cuda:0')",
]
DOUBTFUL = [
    "x = 0.5, error = None",
    "x = 0.5\nerror: none",
    '{"x": 0.5, "error": null}',
    "mass = 0.5, error = None",
    "mass = 0.5, violation = N/A",
    "x = 0.5, stress = singular",
    "0.125\n" + "*" * 20,
    "f 0.5\n" + "*" * 40,
    "load 1.5\n{0}\nload 2.5\n{0}".format("*" * 24),
    "1,5",
    "1,234.5",
    "1.234,5",
    "1:23.45",
    "1.5 x 10e-3",
    "3.3k",
    "3.3µF",
    "1.5*10^-3",
    "1.5 x 10^-3",
    "1.5\u00d710⁻³",
    "1.5 e-3",
    "2**10",
    "3/4",
    "1.5(3)",
    "f = - 5",
    "STRESS-1.25E+02",
    "Energy-----76.02",
    "finished at 12:30:45",
    "Thu Jan  2 04:30:39 UTC 2031",
    "finished 02/01/2031",
    "   1.0e+03 *\n\n    1.2345    2.5000",
]


def test_the_last_number(cli):
    cases = [("", text + "\n", number) for text, number in (ORDINARY | DECORATED).items()]
    cases += [("", f"run 7\n{text}\n", NO_VALUE) for text in MISSING]
    cases += [("", f"run 7\n{text}\n", REFUSED) for text in DOUBTFUL]
    cases += [("", "1.25".encode(encoding), REFUSED) for encoding in ("utf-16", "utf-16-le")]
    check(cli, None, cases)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ('{"width": 0.5, "error": null}', 'may mean that the result is missing, so "0.5" is not'),
        ("0.5\n" + "*" * 24, "a line of 24 stars may be a rule or a number that overflowed"),
    ],
)
def test_an_ambiguous_output_fails_the_trial_with_advice(cli, output, cause):
    space = 'width = { type = "real", lower = 0, upper = 1 }'
    cli.job(command=["sh", "-c", 'echo "$0"', output, "{{width}}"], space=space)
    failure = cli.json("run", "job.toml", "--dry-run", code=5)["result"]["failure"]
    assert cause in failure
    assert "name the value with a pattern" in failure


def test_the_size_of_a_value_does_not_decide_whether_it_is_read(cli):
    lines = ("result: 3 {}", "Margin {}", "mesh 3D {}", "grid 3 x {}", "at 12:30:45 LOSS {}")
    values = (2.5, 10, 25.5, 105, 125.5, 1250.5, 2050, 2050.5)
    check(cli, None, [("", line.format(value), value) for line in lines for value in values])


def test_a_fragment_of_a_number_never_counts(cli):
    decibels = r"([\d.]+) dB"
    check(
        cli,
        "pattern",
        [
            (decibels, "S11 = -12.5 dB\n", REFUSED),
            (decibels, "S11 = -1.5e-05 dB\n", REFUSED),
            (decibels, "S11 = 1,234.5 dB\n", REFUSED),
            (decibels, "S11 = 1.5e-05 dB\n", 1.5e-5),
            (decibels, "S11 = -12.5 dB\nS11 = 3 dB\n", 3),
            (decibels, "band 10-12.5 dB\n", 12.5),
            (r"-?([\d.]+) dB", "S11 = -12.5 dB\n", 12.5),
            (r"(-?[\d.]+) dB", "S11 = -12.5 dB\n", -12.5),
            (r"(-?[\d.]+) dB", "S11 = 1.5e-05 dB\n", 1.5e-5),
            (r"(-?[\d.]+) dB", "S11 = -1.5e-05 dB\n", -1.5e-5),
            (r"f = ([\d.]+).*Pa", "f = 1.5e-05 Pa\n", 1.5e-5),
            (r"n = (\d+)", "n = 12.5\n", REFUSED),
            (r"n = (\d+)", "n = 12.0\n", 12),
            (r"n = (\d+)\.", "n = 12.5\n", 12),
            (r"n = (\d+)", "n = 1,234,567\n", REFUSED),
            (r"n = (\d+)", "n = 120,45\n", 120),
            (r"RESULT,(\d+)", "RESULT,120,45\n", 120),
            (r"RESULT,([\d.]+)", "RESULT,120,450\n", 120),
            (r"T ([\d.]+)", "T 12.5-130\n", 12.5),
        ],
    )


def test_only_a_later_value_replaces_a_match(cli):
    row = r"^\s*\d+\s+([\d.]+)"
    check(
        cli,
        "pattern",
        [
            (r"loss = ([\d.]+) Pa", "loss = 0.5 Pa\nloss = 1.5e-05 Pa\n", 1.5e-5),
            (r"loss = ([\d.]+)", "loss = 9.5\nfinal loss =  12.5\n", 12.5),
            (r"loss = (\d+\.\d+)", "loss = 0.5\nloss = 0\n", REFUSED),
            (r"loss: ([\d.]+)", "loss: 0.5\nloss: \n", NO_VALUE),
            (r"loss: ([\d.]+)", "loss: 0.5\nloss: tensor(nan)\n", NO_VALUE),
            (r"vout ([\d.]+)", "vout 0.5\nvout failed at step 3\n", NO_VALUE),
            (row, " 1 0.5\n 2 ********\n", NO_VALUE),
            (r"^\s*([\d.]+)$", "0.5\n" + "*" * 24 + "\n", NO_VALUE),
            (r"^\s*([\d.]+)$", "{0}\n0.5\n{0}\n".format("*" * 24), 0.5),
            (row, " 1 0.5\n 2 -0.25\n", -0.25),
            (r"loss = ([\d.]+)", "step 1 loss = 0.5\nfinal loss = -2\n", -2),
            (r"mass: ([\d.]+)", "mass: 0.5\nmass: -1 (unused)\n", REFUSED),
            (r"loss.*?(\d+\.\d+)", "loss 0.5\nloss scale 1e-05\n", REFUSED),
            (r"loss.*?(\d+\.\d+)", "loss 0.5\nloss saved to run-3\n", 0.5),
            (r"time:\s*([\d.]+)", "time: 0.5\nSummary of time:\n", 0.5),
            (r"([\d.]+) s", "0.5 s\nnothing saved\n", 0.5),
            (row, " 1 0.5\n 2 inf\n", math.inf),
            (row, " 1 0.5\n 0 failed steps\n" + "*" * 40, 0.5),
            (r"Total\s+(\d+)", "Total 12\nTotal failed: 0\n", 12),
            (r"Total (\d+\.\d+)", "Total 12.5\nTotal 3 warnings\n", 12.5),
            (r"Energy\s+([\d.]+)", "Energy 0.5\n*** Energy ***\n", 0.5),
            (r"=\s*([\d.]+)", "f = 0.5\n========\n", 0.5),
        ],
    )


def test_a_dropped_sign_fails_the_trial_with_the_reason(cli):
    cli.job("echo S11 = -12.5 dB", more="[metrics]\nvalue = '([0-9.]+) dB'")
    result = cli.json("run", "job.toml", "--dry-run", code=5)["result"]
    assert 'takes only "12.5" of "-12.5"' in result["failure"]


def test_patterns(cli):
    narrow = r"loss = ([\d.]+)"
    check(
        cli,
        "pattern",
        [
            *[
                (narrow, f"loss = 0.5\nloss = {word}\n", NO_VALUE)
                for word in ("nan", "-nan", "None", "NA", "******", "-1.#IND", "1.#QNAN", "")
            ],
            (narrow, "loss = 0.5\nloss = inf\n", math.inf),
            (narrow, "loss = nan\nloss = 0.5\n", 0.5),
            (narrow, "loss = 0.5\nloss = -0.25\n", -0.25),
            (narrow, "loss = 1.5e-05\n", 1.5e-5),
            (narrow, "loss = 1.5-105\n", 1.5e-105),
            (narrow, "loss = 1.5-2.5\n", 1.5),
            (narrow, "loss = 3.3k\n", 3.3),
            (narrow, "loss = 1.5,7\n", 1.5),
            (narrow, "loss = 1,5\n", REFUSED),
            (narrow, "loss = 1,234.5\n", REFUSED),
            (narrow, "\x1b[1mloss\x1b[0m = \x1b[32m0.5\x1b[0m\n", 0.5),
            (r"loss = ([\d.e]+)", "loss = 1e-05\n", 1e-5),
            (r"([\d.]+) MPa", "5.5 MPa\nNaN MPa\n", NO_VALUE),
            (r"(\d+\.\d+)", "0.5\n*****\nnone left\n", 0.5),
            (r"stress.*(\d+\.\d+)", "stress is -12.5\n", REFUSED),
            (r"max.*?([\d.]+)", "max inf norm 5\n", 5),
            (r"gain = -(\S+)", "gain = -3\n", 3),
            (r"^.{4}(.{4})", "1.252.50-103\n", 2.5),
            (r"(?i)(?:peak|top)\([(]\) (?P<n>\d+)", "PEAK(() 4\ntop(() null\n", NO_VALUE),
            (r"loss=(\S+)", "loss=0.5, step=3\n", 0.5),
            (r"loss=(\S+)", "loss=np.float64(0.5)\n", 0.5),
            (r"loss=(\S+)", "loss=None\n", NO_VALUE),
            (r"loss=(\S+)", "loss=0x10\n", REFUSED),
        ],
    )


def test_json(cli):
    words = ("null", '"NA"', '""', "NaN", "-nan", "None", "[null]", "*****")
    check(
        cli,
        "json",
        [
            *[("f", f'{{"f": 1}}\n{{"f": {word}}}\n', NO_VALUE) for word in words],
            ("f", '{"f": -inf, "note": "a nan \\" [["}', -math.inf),
            ("f", '{"f": [0.5]}', 0.5),
            ("f", '{"f": 1.5D+03}', 1500),
            ("f", "{'f': np.float64(0.5), 'g': None}", 0.5),
            ("f", '\x1b[1m{\x1b[0m"f": \x1b[32m0.5\x1b[0m}', 0.5),
            ("f", '{"f": 1}\r{"f": 2}\r', 2),
            ("f", '{"f": [1, 2]}', REFUSED),
            ("f", '{"f": "1,5"}', REFUSED),
            ("f", '{"f": 1}\n{"f": 2', REFUSED),
            ("f", '{"f": 1, "g": ' + '{"g": ' * 31 + "1" + "}" * 32, 1),
            ("f", '{"f": 1, "g": ' + "[" * 20_000 + "]" * 20_000 + "}", REFUSED),
        ],
    )


def test_columns(cli):
    check(
        cli,
        "column",
        [
            ("f", "t,f\ns,Pa\n1,0.5\n", 0.5),
            ("f", "t,f\n1,n/a\n2,oops\n3,0.5\n", 0.5),
            ("f", "t,f\n1,-2.5000-241\n", -2.5e-241),
            ("f", "# f,t\n0.5,1\n# the end\nDone\n", 0.5),
            ("f", "t,f\n1,1\nt,f\n2,0.5\n", 0.5),
            ("f", "# t   f\n  1   1.0\n  2\t0.5 \n", 0.5),
            ("f", 't,f\n1,"1,234.5"\n', 1234.5),
            ("f", "t;f\n1;1.234,5\n", 1234.5),
            ("f", "t,f\n1,0.5\n2,\n", NO_VALUE),
            ("f", "t,f\n1,0.5\n2,NA\n", NO_VALUE),
            ("f", "t,f\n1,0.5\n2\n", NO_VALUE),
            ("f", "t,f\n1,0.5\n,\n", REFUSED),
            ("f", 'f\n0.5\n""\n', NO_VALUE),
            ("f", "t,f\n1,0.5\n2,oops\n", REFUSED),
            ("f", "t;f\n0,5;1.234\n", REFUSED),
            ("f", "t f g\n1 2 3\n2 3\n", REFUSED),
            ("f", "t,f\ns,Pa\n", REFUSED),
        ],
    )


def test_no_value_fails_the_goal_but_not_a_side_metric(cli):
    more = "[metrics]\nvalue = { json = 'f' }\nside = { json = 'g' }"
    script = """[ $2 = 1 ] && echo '{"f": 2, "g": null}' || echo '{"f": null, "g": 2}'"""
    cli.job(script, more=more, evaluations=2)
    cli("run", "job.toml")
    assert [(t["state"], t["value"]) for t in cli.trials()] == [("completed", 2), ("failed", None)]


@pytest.mark.parametrize(
    ("source", "text", "constraints"),
    [
        ("", "g(1) = -1 m^2\ng(2) = -2 m^2\n", [-1, -2]),
        ("", "-1 ***** -3\n", None),
        ("", "-1 None -3\n", None),
        ("", "-1\n" + "*" * 24 + "\n-3\n", None),
        (r", pattern = 'g = (-?[\d.]+)'", "g = -1\ng = nan\ng = -3\n", None),
        (", column = 'g'", "i,g\n-,kg/m^3\n1,-1\n2,-2\n", [-1, -2]),
        (", column = 'g'", "i,g\n-,-\n1,-1\n", [-1]),
        (", column = 'g'", "i,g\n1,-1\n2,\n", None),
        (", column = 'g'", "name,g\nmass,\nsize,-1\n", None),
        (", column = 'g'", "g\nNA\n-1\n", None),
        (", json = 'g'", '{"g": [-1, null]}', None),
    ],
)
def test_a_list_has_no_holes(cli, source, text, constraints):
    (cli.folder / "list").write_text(text)
    cli.job('cp "$NOTES/list" .; echo 1', more=f"constraints = {{ file = 'list'{source} }}")
    result = cli.json("run", "job.toml", "--dry-run", code=0 if constraints else 5)["result"]
    assert result["constraints"] == constraints if constraints else result["failure"]
