"""Calls a second that the server sustains under 32 workers in C++, on each store."""

from service_rig import PostgresCluster, Rig, open_rig, parser

WORKERS = 32


def measure_postgres(rig: Rig, seconds: float) -> None:
    with PostgresCluster() as cluster:
        for replicas in (1, 2):
            url = cluster.new_database()
            servers = [rig.serve(url) for _ in range(replicas)]
            for sessions in (1, 8):
                flags = {"name": f"of{sessions}", "sessions": sessions, "seconds": seconds}
                load = rig.load(*servers, workers=WORKERS, warm_up=500, **flags)
                print(f"PostgreSQL, {replicas} replicas, {sessions} sessions: {load.rate:,.0f}/s")
            for server in servers:
                server.stop()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seconds", type=float, default=10)
    options = arguments.parse_args()
    with open_rig(options) as rig:
        flags = {"workers": WORKERS, "warm_up": 1000, "seconds": options.seconds}
        echo = rig.load(rig.serve("echo"), call="echo", **flags)
        print(f"Echo: {echo.rate:,.0f}/s")
        ours = rig.load(rig.serve("sqlite"), **flags)
        print(f"SQLite: {ours.rate:,.0f}/s, {ours.microseconds:.0f} us of CPU each")
        renewals = rig.load(rig.serve("sqlite"), call="renewal", **flags)
        print(f"Renewals: {renewals.rate:,.0f}/s, {renewals.microseconds:.0f} us of CPU each")
        measure_postgres(rig, options.seconds / 2)


if __name__ == "__main__":
    main()
