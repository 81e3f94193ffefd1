"""The sessions that a new stored sample holds. A new algorithm needs a line here."""

import natgrad as ng

REALS = {"x": ng.Vector(3, lower=-5, upper=5), "r": ng.Real(0.1, 10, log=True, initial=2)}
SPINS = {"s": ng.Spins(12)}
CURVED = {"u": ng.Sphere(3), "q": ng.Rotation(3)}
MIXED = {
    "real": ng.Real(-1, 1),
    "grid": ng.Real(0, 1, step=0.1),
    "part": ng.Real(1, 10, series="E12"),
    "listed": ng.Real(values=[0.5, 1.5, 4]),
    "integer": ng.Integer(-3, 9),
    "choice": ng.Choice(["µ", 2, 0.5, True, None]),
    "ordinal": ng.Ordinal(["low", "middle", "high"]),
    "bits": ng.Bits(3),
    "spins": ng.Spins(2),
}
MANIFOLDS = {
    "torus": ng.Torus(2),
    "motion": ng.RigidMotion(2),
    "spd": ng.Spd(2),
    "rank": ng.FixedRank(3, 2, 1),
    "stiefel": ng.Stiefel(3, 2),
    "grassmann": ng.Grassmann(3, 1),
}
CONDITIONAL = {
    "blend": ng.Mixture(3, upper=0.8),
    "a": ng.Real(0, 10),
    "kind": ng.Choice(["plain", "tuned"]),
    "gain": ng.Real(0.1, 10, log=True, when="kind == 'tuned'"),
}
FORMULAS = {
    "rules": ["a + 4 * blend[0] <= 3", "area >= 0.1"],
    "derived": {"area": "a * blend[1]", "worst": "max(mass, cost)"},
    "constraints": {"worst": (None, 6)},
}
TRADE_OFF = {"objectives": {"value": "minimize", "mass": "maximize"}}


def sample(space, algorithm="auto", results=60, **settings):
    """How many results come before the snapshot, and the arguments of `create_session`."""
    return results, {"space": space, "algorithm": algorithm, **settings}


SESSIONS = {
    "annealing": sample(SPINS, "annealing"),
    "boolean-portfolio": sample(SPINS, "boolean-portfolio"),
    "cma-es": sample(REALS, "cma-es", options={"restart_schedule": "bipop", "active": False}),
    "cma-es generational": sample(REALS, "cma-es", schedule="generational"),
    "como-cma-es": sample(REALS, "como-cma-es", **TRADE_OFF),
    "como-igo": sample(SPINS, "como-igo", **TRADE_OFF),
    "front-portfolio": sample(MIXED, "front-portfolio", results=32, **TRADE_OFF),
    "grid": sample(REALS, "grid", options={"levels": 4}),
    "igo discrete": sample(SPINS, "igo"),
    "igo Gaussian": sample(REALS, "igo"),
    "latin-hypercube": sample(MIXED, "latin-hypercube"),
    "lm-ma-es": sample(REALS, "lm-ma-es"),
    "lq-cma-es": sample(REALS, "lq-cma-es"),
    "nelder-mead": sample(REALS, "nelder-mead"),
    "pso": sample(CURVED, "pso"),
    "random": sample(MIXED, "random", direction="maximize"),
    "real-portfolio": sample(REALS, "real-portfolio", results=160),
    "riemannian-gd": sample(CURVED, "riemannian-gd"),
    "riemannian-gd with gradients": sample(REALS, "riemannian-gd", results=8),
    "sep-cma-es": sample(REALS, "sep-cma-es"),
    "snes": sample(REALS, "snes"),
    "sngd": sample(SPINS, "sngd", results=120),
    "sngd on a graph": sample(SPINS, "sngd", options={"graph": [["s[0]", "s[1]"]]}),
    "sobol": sample(REALS, "sobol"),
    "sparse-sngd": sample(SPINS, "sparse-sngd", results=120),
    "xnes": sample(REALS, "xnes"),
    "auto on reals": sample(REALS),
    "auto with limits": sample(REALS, constraints={"mass": (None, 1.5), "cost": (0.5, 4)}),
    "auto with residuals": sample(REALS, results=16),
    "auto on manifolds": sample(MANIFOLDS, results=32),
    "auto on a mixed space": sample(MIXED, constraints={"mass": (None, 1.5)}),
    "auto with noise": sample(REALS, noisy=True, results=120),
    "auto on many variables": sample({"r": ng.Real(0, 1), "b": ng.Bits(1001)}, results=8),
    "auto on spins": sample(SPINS, results=160),
    "auto on many spins": sample({"s": ng.Spins(4001)}, results=8),
    "auto with formulas": sample(CONDITIONAL, results=24, **FORMULAS),
    "auto with a rule on spins": sample(SPINS, results=16, rules=["sum(s) == 2"]),
    "cma-es with formulas": sample(CONDITIONAL, "cma-es", **FORMULAS),
    "auto with thresholds": sample(REALS, results=24, thresholds={"mass": 0.5}, **TRADE_OFF),
    "auto on a front with noise": sample(REALS, noisy=True, results=24, **TRADE_OFF),
    "auto with curves": sample(REALS, results=24, stop_early=True),
    "auto after steering": sample(REALS, results=24, max_stall=500, labels={"team": "rf"}),
    "auto after an import": sample(REALS, target=-1e9, max_duration=1e6),
}
