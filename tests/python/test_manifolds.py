import natgrad as ng
import numpy as np
import pytest

TURN = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
POSE = np.block([[TURN, np.array([[0.5], [-1], [2]])], [np.array([0, 0, 0, 1])]])


def orthonormal(x):
    return np.allclose(x.T @ x, np.eye(x.shape[1]), rtol=0, atol=1e-10)


def is_rotation(x):
    return orthonormal(x) and np.linalg.det(x) > 0


# Each kind, a test of membership, and a member.
KINDS = {
    "sphere": (ng.Sphere(3), lambda x: orthonormal(x[:, None]), TURN[0]),
    "torus": (ng.Torus(2), lambda x: all(abs(x) <= np.pi), np.array([1.0, -2.0])),
    "rotation": (ng.Rotation(3), is_rotation, TURN),
    "rigid_motion": (
        ng.RigidMotion(3),
        lambda x: is_rotation(x[:3, :3]) and list(x[3]) == [0, 0, 0, 1],
        POSE,
    ),
    "spd": (
        ng.Spd(2),
        lambda x: np.array_equal(x, x.T) and np.linalg.eigvalsh(x)[0] > 0,
        np.array([[2.0, 1], [1, 3]]),
    ),
    "fixed_rank": (
        ng.FixedRank(2, 3, 1),
        lambda x: np.linalg.matrix_rank(x, 1e-10) == 1,
        np.outer([1, 2], [0.5, -1, 0.25]),
    ),
    "stiefel": (ng.Stiefel(3, 2), orthonormal, TURN[:, :2]),
    "grassmann": (ng.Grassmann(3, 2), orthonormal, TURN[:, :2]),
}


def solve(session, objective):
    return session.optimize(objective).trial


@pytest.mark.parametrize("algorithm", ["auto", "riemannian-gd"])
@pytest.mark.parametrize("name", KINDS)
def test_every_kind_is_searched_in_its_natural_form(client, name, algorithm):
    kind, contains, goal = KINDS[name]

    def misfit(trial):
        x = trial["x"]
        assert x.shape == goal.shape
        assert contains(x)
        return np.sum((x @ x.T - goal @ goal.T if name == "grassmann" else x - goal) ** 2)

    session = client.create_session(
        name, {"x": kind}, algorithm=algorithm, seed=1, target=1e-8, max_evaluations=3000
    )
    assert solve(session, misfit).value <= 1e-8
    assert contains(session.distribution().center["x"])


@pytest.mark.parametrize("algorithm", ["auto", "riemannian-gd"])
def test_a_pose_three_reals_and_a_choice_share_a_space(client, algorithm):
    space = {
        "pose": ng.RigidMotion(3),
        "focus": ng.Real(1, 100, log=True),
        "gain": ng.Real(0, 2),
        "offset": ng.Real(-1, 1),
        "lens": ng.Choice(["wide", "normal", "long"]),
    }

    def misfit(trial):
        reals = [np.log(trial["focus"] / 35), trial["gain"] - 1.5, trial["offset"] + 0.25]
        return (
            np.sum((trial["pose"] - POSE) ** 2) + np.dot(reals, reals) + (trial["lens"] != "long")
        )

    session = client.create_session(
        "camera", space, algorithm=algorithm, seed=1, target=1e-6, max_evaluations=6000
    )
    best = solve(session, misfit)
    assert best["lens"] == "long"
    assert best["pose"] == pytest.approx(POSE, abs=1e-3)


def test_all_kinds_together_survive_a_restart(client, server):
    space = {name: kind for name, (kind, _, _) in KINDS.items()}
    members = {name: member for name, (_, _, member) in KINDS.items()}

    def run(name, restart):
        session = client.create_session(name, space, seed=1)
        session.import_trials([(members, 100.0)])
        for step in range(60):
            if restart and step == 30:
                server.restart()
            (trial,) = session.ask()
            session.tell(trial, sum(np.sum((x - 0.3) ** 2) for x in trial.params.values()))
        return [{name: x.tolist() for name, x in each.params.items()} for each in session.trials()]

    interrupted = run("interrupted", restart=True)
    assert interrupted == run("straight", restart=False)
    assert interrupted[0] == {name: member.tolist() for name, member in members.items()}


def test_rounded_points_are_projected(client):
    session = client.create_session("rounded", {"r": ng.Rotation(3, initial=TURN.round(3))})
    (guess,) = session.ask()
    (answer,) = session.import_trials([({"r": TURN.T.round(3).tolist()}, 1.0)])
    for stored, meant in (guess["r"], TURN), (session.trial(answer.trial_id)["r"], TURN.T):
        assert is_rotation(stored)
        assert stored == pytest.approx(meant, abs=1e-3)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (2 * TURN, "distance of 1.73 from the nearest rotation"),
        (np.diag([1, 1, -1]), "distance of 2 from the nearest rotation"),
        (np.eye(4), "must be a 3 by 3 matrix, but its shape is 4 by 4"),
        ([1, 0, 0, 0], "must be a 3 by 3 matrix, but has 4 numbers"),
        (1.0, "must be a 3 by 3 matrix"),
        (np.full((3, 3), np.nan), "nan"),
    ],
)
def test_other_points_are_refused(client, given, cause):
    with pytest.raises(ng.InvalidArgumentError, match=f"initial.*{cause}"):
        client.create_session("guess", {"r": ng.Rotation(3, initial=given)})
    session = client.create_session("import", {"r": ng.Rotation(3)})
    with pytest.raises(ng.InvalidArgumentError, match=rf'params\["r"\].*{cause}'):
        session.import_trials([({"r": given}, 1.0)])


def test_a_distribution_names_tangent_coordinates(client):
    session = client.create_session("s", {"r": ng.Rotation(3), "x": ng.Real(0, 1)})
    names = session.distribution().gaussian.variables
    assert names == ["x", "r.tangent[0]", "r.tangent[1]", "r.tangent[2]"]
