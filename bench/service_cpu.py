"""The server's CPU time for one tell-and-ask in memory, over that for an echo call."""

from statistics import median

from service_rig import open_rig, parser


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rounds", type=int, default=7)
    options = arguments.parse_args()
    with open_rig(options) as rig:
        echo, server = rig.serve("echo"), rig.serve("memory")
        for workers in (1, 32):
            flags = {"workers": workers, "name": f"of{workers}", "warm_up": 500, "calls": 10_000}
            rounds = [
                (
                    rig.load(echo, call="echo", **flags).microseconds,
                    rig.load(server, **flags).microseconds,
                )
                for _ in range(options.rounds)
            ]
            bare, whole = map(median, zip(*rounds, strict=True))
            print(f"{workers} workers: echo {bare:.1f} us, tell-and-ask {whole:.1f} us")
            rig.at_most("Ratio", median(ours / floor for floor, ours in rounds), 3, "x")


if __name__ == "__main__":
    main()
