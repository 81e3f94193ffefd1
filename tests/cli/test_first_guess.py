SPACE = """x = {{ type = "real", lower = -5, upper = 5{} }}
n = {{ type = "integer", lower = 1, upper = 200{} }}
kind = {{ type = "choice", options = ["a", "b", "c"]{} }}"""
LOSS = 'BEGIN { print ({{x}} - 1)^2 + ({{n}} - 37)^2 + ("{{kind}}" != "c") }'


def test_a_job_starts_at_its_first_guesses_and_gains_from_them(cli):
    def run(*guesses):
        space = SPACE.format(*guesses)
        cli.job(space=space, command=["awk", LOSS], evaluations=90, search='algorithm = "cma-es"')
        cli("run", "job.toml", "--workers", 1)
        trials = cli.trials()
        cli("delete", "job", "--data", "natgrad-data")
        return trials

    cold = run("", "", "")
    warm = run(", initial = 1.02", ", initial = 37", ', initial = "c"')
    assert warm[0]["params"] == {"x": 1.02, "n": 37, "kind": "c"}
    best_cold, best_warm = (min(trial["value"] for trial in trials) for trials in (cold, warm))
    assert best_warm < min(warm[0]["value"], best_cold) / 10
