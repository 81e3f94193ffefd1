"""What the command line says of a noisy session's best."""

import natgrad as ng


def test_show_says_what_the_best_rests_on(cli, server, client):
    def show(*draws):
        session.import_trials([ng.Result({"x": 0.5}, v, [g]) for v, g in draws])
        return " ".join(cli("show", "s", "--server", server.address).stdout.split())

    session = client.create_session("s", {"x": ng.Real(0, 1)}, noisy=True)
    assert "one draw, which no repeat has confirmed" in show((1, -1))
    assert "mean 2 standard error 0.57735 feasible 2 of 3 results" in show((2, -2), (3, 1))


def test_run_does_not_stop_at_a_lucky_draw(cli):
    cli.job(
        'if [ "$2" = 3 ]; then echo -5; else echo "$((10 + $2))"; fi', 12, search="noisy = true"
    )
    job = cli.folder / "job.toml"
    job.write_text(job.read_text().replace("[budget]", "[budget]\ntarget = 0"))
    output = cli("run", "job.toml").stdout
    assert "the budget of 12 evaluations is spent" in output
    assert "all results at this point" in output
