"""Oversized, deep and slow input: how soon it is refused, and what it costs the server.

Each input gets a new server under a cap of 4 GiB on its address space, on which a worker keeps
calling another session.
"""

import contextlib
import gzip
import itertools
import multiprocessing
import os
import random
import resource
import signal
import struct
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

import grpc
import natgrad as ng
from service_rig import Rig, ServerProcess, megabytes, open_rig, parser

# isort: split
from support import wire
from support.wire import API, field, nested

CAP = ["prlimit", "--core=0", f"--as={4 << 30}"]
MOST_SECONDS = 2
MOST_MEGABYTES = 300
MIB = 2**20
TOKEN = "the-token-of-this-benchmark"
AUTHORIZED = (("authorization", f"Bearer {TOKEN}"),)
IN_SESSION = field(1, b"target")

# Sends itself to a server, and returns the refusals that it got.
Input = Callable[[ServerProcess], set[str]]


class CappedServer(ServerProcess):
    def command(self) -> list[str]:
        return [*CAP, *super().command()]


def over_grpc(path: str, request: bytes, token: bool = True, **options: object) -> Input:
    metadata = AUTHORIZED if token else ()
    return lambda server: {
        wire.call_with_bytes(server.address, path, request, metadata=metadata, **options)[0]
    }


def over_http(*pieces: bytes) -> Input:
    return lambda server: {str(wire.send_until_answered(server.http, pieces))}


def head(path: str, *headers: str) -> bytes:
    lines = [f"POST {path} HTTP/1.1", f"Authorization: Bearer {TOKEN}", *headers, "", ""]
    return "\r\n".join(lines).encode()


def post(path: str, body: bytes, *headers: str) -> Input:
    pieces = (body[start : start + MIB] for start in range(0, len(body), MIB))
    return over_http(head(path, f"Content-Length: {len(body)}", *headers), *pieces)


def endless(start: bytes, filler: bytes) -> Input:
    """200 MiB of the filler."""
    return over_http(start, *itertools.repeat(filler * (MIB // len(filler)), 200))


def at_once(count: int, *inputs: Input) -> Input:
    def send(server: ServerProcess) -> set[str]:
        with ThreadPoolExecutor(count * len(inputs)) as pool:
            return set().union(*pool.map(lambda one: one(server), inputs * count))

    return send


def slow_clients(start: bytes) -> Input:
    """4,100 connections that stop short. The first has to give way."""

    def send(server: ServerProcess) -> set[str]:
        with contextlib.ExitStack() as stack:
            connections = [stack.enter_context(wire.connect(server.http)) for _ in range(4_100)]
            for connection in connections:
                with contextlib.suppress(ConnectionError):
                    connection.sendall(start)
            if wire.send_until_answered(server.http, [b"GET /livez HTTP/1.1\r\n\r\n"]) != 200:
                raise RuntimeError("the health check failed")
            with contextlib.suppress(ConnectionError, IndexError):
                return {str(wire.status_of(connections[0]))}
            return {"closed"}

    return send


def result_of(trial: int, more: bytes = b"") -> bytes:
    """As the field `results` of a request. Its value is the trial's id."""
    value_tag = b"\x11"
    return field(2, field(1, trial) + value_tag + struct.pack("<d", trial) + more)


def metrics(count: int) -> bytes:
    return b"".join(field(4, field(1, b"%d" % name)) for name in range(count))


def valid_until_the_last(count: int) -> Input:
    """The most that is within the limits, so that it is built and checked before it is refused."""
    measured = metrics(1_000)
    results = b"".join(result_of(trial, measured) for trial in range(1, count + 1))
    ask = over_grpc(API + "Ask", IN_SESSION + field(2, count - 1))
    tell = over_grpc(API + "Tell", IN_SESSION + results)
    return lambda server: (ask(server) - {"OK"}) | tell(server)


def inputs() -> Iterable[tuple[str, Input]]:
    """One at a time, as they are large."""
    tell, tell_url = API + "Tell", "/v1/sessions/target:tell"
    empty_results = IN_SESSION + field(2, b"") * 30_000_000
    yield "gRPC: 60 MB of empty results, no token", over_grpc(tell, empty_results, token=False)
    yield "gRPC: the same with a token", over_grpc(tell, empty_results)
    yield "gRPC: 12 MB of them", over_grpc(tell, empty_results[: len(IN_SESSION) + 12_000_000])
    yield "gRPC: 8,000 results of 1,000 metrics", over_grpc(tell, field(2, metrics(1_000)) * 8_000)
    yield "gRPC: 1,090 such results, all valid but the last", valid_until_the_last(1_090)
    shape = nested(2, 1, 2, 6, 2, content=bytes(60 * MIB))
    yield "gRPC: 60 MiB of packed integers", over_grpc(API + "ImportTrials", shape)
    options = nested(1, 2, 5, 1, 2, *[6, 1] * 5_000, content=b"")
    yield "gRPC: options nested 5,000 deep", over_grpc(API + "CreateSession", options)
    yield "gRPC: 60 MB of unknown fields", over_grpc(tell, field(14, 0) * 30_000_000)
    huge = bytes(200 * MIB)
    yield "gRPC: a message of 200 MiB", over_grpc(tell, huge)
    yield "gRPC: the same as a health check, no token", over_grpc(wire.HEALTH_CHECK, huge, False)
    yield "gRPC: the same to reflection, no token", over_grpc(wire.REFLECTION, huge, False)
    yield (
        "gRPC: 100 MiB of zeros under gzip",
        over_grpc(tell, huge[: 100 * MIB], compression=grpc.Compression.Gzip),
    )

    deep = b'{"spec": {"options": {"a": %s}}}' % (b"[" * 20_000 + b"]" * 20_000)
    yield "HTTP: 40 kB of nested lists", post("/v1/sessions", deep)
    json_results = b'{"results": [%s{}]}' % (b"{}," * 20_000_000)
    yield "HTTP: 60 MB of empty results", post(tell_url, json_results)
    result = b'{"metrics": {%s}}' % b",".join(b'"%d":0' % name for name in range(1_000))
    yield (
        "HTTP: 8,000 results of 1,000 metrics",
        post(tell_url, b'{"results": [%s]}' % b",".join([result] * 8_000)),
    )
    result = b'{"constraints": [%s0]}' % (b"0," * 999)
    yield (
        "HTTP: 10,000 results of 1,000 constraints",
        post(tell_url, b'{"results": [%s]}' % b",".join([result] * 10_000)),
    )
    yield (
        "HTTP: 200 MiB of zeros under gzip",
        post(tell_url, gzip.compress(huge), "Content-Encoding: gzip"),
    )
    yield "HTTP: a header of 200 MiB", endless(b"GET /livez HTTP/1.1\r\nX: ", b"a")
    yield "HTTP: 200 MiB of short headers", endless(b"GET /livez HTTP/1.1\r\n", b"X: a\r\n")
    yield "HTTP: a URL of 200 MiB", endless(b"GET /", b"a")
    yield "HTTP: a body of 200 MiB", endless(head(tell_url, f"Content-Length: {200 * MIB}"), b" ")
    chunked = head(tell_url, "Transfer-Encoding: chunked")
    yield "HTTP: the same in chunks", endless(chunked, b"1000\r\n" + b" " * 0x1000 + b"\r\n")
    yield "HTTP: a chunk's line of 200 MiB", endless(chunked + b"1;", b"a")
    yield "HTTP: 4,100 unfinished headers", slow_clients(b"GET /livez HTTP/1.1\r\nX: ")
    yield "HTTP: 4,100 unfinished bodies", slow_clients(head(tell_url, "Content-Length: 9"))

    yield (
        "8 calls at once of 60 MB each, no token",
        at_once(8, over_grpc(tell, empty_results, token=False)),
    )
    smaller = over_grpc(tell, empty_results[: len(IN_SESSION) + 12_000_000])
    yield "32 calls at once of 12 MB each, with a token", at_once(32, smaller)
    yield (
        "8 of 60 MB with a token, half of them over HTTP",
        at_once(4, over_grpc(tell, empty_results), post(tell_url, json_results)),
    )


def work_beside(address: str, parent: Connection) -> None:
    """Asks and tells until the parent says stop, and answers with the slowest trial's seconds."""
    with wire.open_channel(address) as channel:

        def call(method: str, request: bytes) -> None:
            stub: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(API + method)
            stub(request, metadata=AUTHORIZED, timeout=30)

        hundred_spins = field(1, b"x") + field(7, field(1, 100))
        spec = field(1, hundred_spins) + field(4, b"random")
        for name in (b"target", b"neighbour"):
            call("CreateSession", field(1, field(1, name) + field(2, spec)))
        parent.send("ready")
        slowest = 0.0
        for trial in itertools.count(1):
            start = time.monotonic()
            call("Ask", field(1, b"neighbour"))
            call("Tell", field(1, b"neighbour") + result_of(trial))
            slowest = max(slowest, time.monotonic() - start)
            if parent.poll(0.005):
                break
        parent.send(slowest)


@contextlib.contextmanager
def served_beside(rig: Rig, binary: Path) -> Iterator[tuple[ServerProcess, Callable[[], float]]]:
    """A new server with a worker on it, and a call that stops the worker as `work_beside` says."""
    server = CappedServer(binary, rig.folder / "log", Path(tempfile.mkdtemp(dir=rig.folder)))
    server.http = "127.0.0.1:0"
    server.flags = ["--token-file", str(rig.folder / "tokens")]
    server.start()
    # A process, since a thread would wait for this one's copying of large inputs.
    processes = multiprocessing.get_context("spawn")
    neighbour, parent = processes.Pipe()
    worker = processes.Process(target=work_beside, args=(server.address, parent), daemon=True)

    def stop_neighbour() -> float:
        neighbour.send("stop")
        return float(neighbour.recv())

    try:
        worker.start()
        parent.close()
        neighbour.recv()
        yield server, stop_neighbour
    finally:
        server.kill()


def print_row(name: str, said: str, seconds: float, growth: float, slowest_trial: float) -> None:
    print(
        f"| {name} | {said} | {seconds:.2f} | {growth:.0f} | {1e3 * slowest_trial:.0f} |",
        flush=True,
    )


def measure(rig: Rig, binary: Path, name: str, send: Input) -> tuple[float, float]:
    """Prints a row. Returns the seconds until the refusal, and the megabytes above idle."""
    with served_beside(rig, binary) as (server, stop_neighbour):
        idle = megabytes(server)
        start = time.monotonic()
        refusals = send(server)
        seconds = time.monotonic() - start
        slowest_trial = stop_neighbour()
        growth = megabytes(server, peak=True) - idle
    if refusals & {"OK", "200"}:
        raise RuntimeError(f"{name}: was accepted")
    print_row(name, ", ".join(sorted(refusals)), seconds, growth, slowest_trial)
    return seconds, growth


def fill_with_points(address: str) -> float:
    """Tries to keep 500 wide trials in flight. Returns the seconds of the slowest refusal."""
    draw = random.Random(1).random
    refusals: list[float] = []

    def result(trial: ng.Trial) -> ng.Result:
        return ng.Result(trial, value=draw(), constraints=[draw() - 0.5])

    def ask_until_refused(session: ng.Session) -> list[ng.Trial]:
        held: list[ng.Trial] = []
        while len(held) < 500:
            start = time.monotonic()
            more = session.ask(7, wait=False)
            if not more:
                refusals.append(time.monotonic() - start)
                return held
            held += more
        raise RuntimeError("500 trials of 50,000 variables were all handed out")

    with ng.connect(address, TOKEN) as client, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The client warns of each refusal.
        space = {"x": ng.Vector(50_000, lower=-5, upper=5)}
        session = client.create_session(
            "wide", space, seed=1, max_evaluations=100_000, lease_duration=3600
        )
        session.tell_many([result(trial) for trial in ask_until_refused(session)])
        held = ask_until_refused(session)
        for _ in range(240):
            held += session.tell_and_ask([result(held.pop(0))], 1)
    return max(refusals)


def peak_until_exit(server: ServerProcess) -> float:
    """Stops the server, which then takes its snapshots, and returns its peak megabytes."""
    peak = megabytes(server, peak=True)
    server.send(signal.SIGTERM)
    with contextlib.suppress(IndexError):  # A process that has exited reports no memory.
        while True:
            peak = megabytes(server, peak=True)
            time.sleep(0.001)
    if server.stop() != 0:
        raise RuntimeError("the server did not stop cleanly")
    return peak


def measure_points_in_flight(rig: Rig, binary: Path) -> tuple[float, float]:
    """The memory covers the trials that are served, the snapshot, and the load after a restart."""
    with served_beside(rig, binary) as (server, stop_neighbour):
        idle = megabytes(server)
        seconds = fill_with_points(server.address)
        slowest_trial = stop_neighbour()
        peak = peak_until_exit(server)
        server.start()
        over_grpc(API + "Ask", field(1, b"wide"))(server)
        growth = max(peak, megabytes(server, peak=True)) - idle
    name = "500 trials of 50,000 variables in flight"
    print_row(name, "`limit_reached`", seconds, growth, slowest_trial)
    return seconds, growth


def measure_job_file(rig: Rig, binary: Path) -> tuple[float, float]:
    """The memory is all of the command's."""
    job = rig.folder / "job.toml"
    job.write_text('name = "a"\n' + "a." * 500_000 + "a = 1\n")
    start = time.monotonic()
    command = [*CAP, str(binary), "run", str(job)]
    with subprocess.Popen(command, cwd=rig.folder, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - start
    code = os.waitstatus_to_exitcode(status)
    used = usage.ru_maxrss * 1024 / 1e6
    print(f"| `natgrad run`: a key of 500,000 parts | exit {code} | {seconds:.2f} | {used:.0f} | |")
    rig.missed |= code != 2
    return seconds, used


def main() -> None:
    options = parser(__doc__).parse_args()
    binary = options.build.resolve() / "bin/natgrad"
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with open_rig(options) as rig:
        (rig.folder / "tokens").write_text(TOKEN)
        print("| Input | Refusal | Seconds | MB above idle | Neighbour's slowest trial, ms |")
        print("| --- | --- | --- | --- | --- |")
        # First, since a child's peak includes what this process held when it forked.
        rows = [measure_job_file(rig, binary), measure_points_in_flight(rig, binary)]
        rows += [measure(rig, binary, name, send) for name, send in inputs()]
        rig.at_most("The slowest refusal", max(row[0] for row in rows), MOST_SECONDS, " s")
        rig.at_most("The most memory", max(row[1] for row in rows), MOST_MEGABYTES, " MB")


if __name__ == "__main__":
    main()
