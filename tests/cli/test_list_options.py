"""Options that are lists of names reach the algorithm from a job file and from Python."""

import natgrad as ng
import pytest

SIZE = 30
BONDS = [(f"x[{i}]", f"x[{i + 1}]") for i in range(SIZE - 1)]


def antiferromagnet(trial):
    return trial["x"][:-1] @ trial["x"][1:]


@pytest.mark.parametrize("option", ["monomials", "graph"])
def test_bonds_from_python_solve_a_chain(client, option):
    session = client.create_session(
        "s",
        {"x": ng.Spins(SIZE)},
        "sngd",
        options={option: BONDS},
        seed=1,
        target=1 - SIZE,
        max_evaluations=150,
    )
    while trials := session.ask(1):
        session.tell(trials[0], antiferromagnet(trials[0]))
    assert session.best().value == 1 - SIZE


def test_a_wrong_name_from_python_is_pointed_at(client):
    with pytest.raises(ng.NatgradError, match=r'options\.graph\[1\].*"y" is not a variable'):
        client.create_session(
            "s", {"x": ng.Spins(2)}, "sngd", options={"graph": [BONDS[0], ("x[0]", "y")]}
        )


@pytest.mark.parametrize("option", ["monomials", "graph"])
def test_a_job_file_gives_lists_and_a_wrong_name_is_pointed_at(cli, option):
    def write_job(name):
        cli.job(
            space='x = { type = "spins", size = 3 }',
            search=f'algorithm = "sngd"\n'
            f'options = {{ {option} = [["x[0]", "x[1]"], ["x[1]", "{name}"]], sweeps = 5 }}',
            command=["sh", "-c", "echo $(($1 * $2 + $2 * $3))", "sh", "{{x}}"],
            evaluations=8,
        )

    write_job("x[3]")
    message = cli("run", "job.toml", code=2).stderr
    assert f"job.toml:9: search.options.{option}[1]" in message
    assert '"x[3]" is not a variable' in message
    write_job("x[2]")
    assert cli.json("run", "job.toml")["best_trial"]["value"] == -2
