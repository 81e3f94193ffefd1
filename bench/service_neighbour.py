"""The latency of a small session on SQLite, alone and while one of 1,000 variables runs."""

import time
from statistics import median

from service_rig import Load, open_rig, parser


def describe(label: str, loads: list[Load]) -> float:
    """Returns the median of their p99."""
    typical, p99 = median(load.median for load in loads), median(load.p99 for load in loads)
    slowest = max(load.slowest for load in loads)
    print(f"{label}: median {1e3 * typical:.2f}, p99 {1e3 * p99:.2f}, most {1e3 * slowest:.0f} ms")
    return p99


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rounds", type=int, default=5)
    arguments.add_argument("--seconds", type=float, default=5)
    options = arguments.parse_args()
    with open_rig(options) as rig:
        server = rig.serve("sqlite")
        small = {"name": "small", "pause": 0.002, "warm_up": 20, "seconds": options.seconds}
        large = {"name": "large", "dimension": 1000, "workers": 4}
        alone, beside = [], []
        for _ in range(options.rounds):
            alone.append(rig.load(server, **small))
            with rig.background(server, **large):
                time.sleep(0.5)
                beside.append(rig.load(server, **small))
            # Waits for the calls that were cut off.
            trials = rig.load(server, calls=1, **large).completed
        print(f"The large session completed {trials:,} trials")
        quiet = describe("Alone", alone)
        rig.at_most("p99, beside over alone", describe("Beside", beside) / quiet, 3, "x")


if __name__ == "__main__":
    main()
