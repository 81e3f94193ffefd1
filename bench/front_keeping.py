"""What a real server's front costs as it grows, and how honest a noisy front's means are.

The true front of both problems is the positive part of the unit sphere.
"""

import os
from pathlib import Path
from statistics import mean
from typing import Literal

import natgrad as ng
import numpy as np
from numpy.typing import NDArray
from service_rig import Rig, open_rig, parser

BATCH = 500
NOISE = 0.1
NOISY_BUDGET = 200


def objectives_of(count: int) -> dict[str, Literal["minimize"]]:
    return {f"f{index}": "minimize" for index in range(count)}


def on_sphere(point: NDArray[np.float64]) -> NDArray[np.float64]:
    return point / float(np.linalg.norm(point))


def cpu_seconds(pid: int) -> float:
    """The time that a process has spent on a CPU, in all its threads."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure_cost(rig: Rig, count: int, results: int) -> None:
    """Every result joins the front."""
    server = rig.serve("sqlite")
    with ng.connect(server.address) as client:
        space = {"x": ng.Vector(count, lower=0.01, upper=1)}
        session = client.create_session("s", space, "random", objectives=objectives_of(count))
        random = np.random.default_rng(1)
        spent = [cpu_seconds(server.pid)]
        for _ in range(results // BATCH):
            points = random.uniform(0.01, 1, (BATCH, count))
            session.import_trials([({"x": x}, tuple(on_sphere(x))) for x in points])
            spent.append(cpu_seconds(server.pid))
    fifth = len(spent) // 5
    early, late = (1e6 * cost / (fifth * BATCH) for cost in np.diff(spent[::fifth])[[0, -1]])
    print(f"{count} objectives: {early:.0f} us for an early result, {late:.0f} us for a late one")
    rig.at_most("CPU, late over early", late / early, 2, "x")


def bias(client: ng.Client, count: int, noisy: bool, seed: int) -> float:
    """How much better the members' values are than the true ones, in deviations of the noise."""

    def truth(trial: ng.Trial) -> NDArray[np.float64]:
        return on_sphere(trial["x"]) * (1 + float((trial["y"] - 0.3) ** 2))

    random = np.random.default_rng(seed)
    session = client.create_session(
        f"{count} {noisy} {seed}",
        {"x": ng.Vector(count, lower=0.01, upper=1), "y": ng.Real(0, 1)},
        objectives=objectives_of(count),
        noisy=noisy,
        seed=seed,
        max_evaluations=NOISY_BUDGET,
    )
    session.optimize(lambda trial: tuple(truth(trial) + random.normal(0, NOISE, count)))
    members = session.front()
    reported = [[member.metrics[name] for name in objectives_of(count)] for member in members]
    return float(np.mean([truth(member) for member in members] - np.array(reported))) / NOISE


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--results", type=int, default=100_000)
    arguments.add_argument("--seeds", type=int, default=8)
    options = arguments.parse_args()
    with open_rig(options) as rig:
        for count in (2, 3, 6):
            measure_cost(rig, count, options.results)
        with ng.connect(rig.serve("memory").address) as client:
            for count in (2, 3):
                plain, repeated = (
                    mean(bias(client, count, noisy, seed) for seed in range(options.seeds))
                    for noisy in (False, True)
                )
                print(f"{count} objectives: bias {plain:.2f}, and {repeated:.2f} under `noisy`")


if __name__ == "__main__":
    main()
