"""The measured process of python_cpu.py. It uses only what every released client has.

It reads lines of a way and a number of trials, and answers each with the microseconds of CPU that
all its threads took for one trial.
"""

import asyncio
import functools
import sys
import time
import uuid
from collections.abc import Callable

import grpc
import natgrad as ng
from natgrad.v1 import service_pb2

SERVICE = "/natgrad.v1.NatgradService/"
# The client turns these off too, since both cost time in every call.
CHANNEL_OPTIONS = (("grpc.enable_retries", 0), ("grpc.enable_channelz", 0))
SPACE = {name: ng.Real(-5, 5) for name in "xyz"}


def bowl(trial: ng.Trial) -> float:
    return float(trial["x"] ** 2 + trial["y"] ** 2 + trial["z"] ** 2)


def new_session(client: ng.Client, trials: int) -> ng.Session:
    return client.create_session(uuid.uuid4().hex, SPACE, "random", max_evaluations=trials)


def optimize(client: ng.Client, trials: int, workers: int = 1) -> int:
    return new_session(client, trials).optimize(bowl, workers, progress=False).nfev


def minimize(_client: ng.Client, trials: int) -> int:
    return ng.minimize(bowl, SPACE, max_evaluations=trials, algorithm="random", progress=False).nfev


def ask_then_tell(client: ng.Client, trials: int) -> int:
    session = new_session(client, trials)
    for _ in range(trials):
        [trial] = session.ask()
        session.tell(trial, bowl(trial))
    return session.progress.completed


def optimize_in_asyncio(client: ng.Client, trials: int) -> int:
    async def evaluate(trial: ng.Trial) -> float:
        return bowl(trial)

    async def run() -> int:
        async with ng.connect_async(client.address) as twin:
            session = await twin.session(new_session(client, trials).name)
            return (await session.optimize(evaluate, progress=False)).nfev

    return asyncio.run(run())


def bare_calls(client: ng.Client, trials: int) -> int:
    """The floor under any client on grpcio: one call a trial, with a message that is reused."""
    session = new_session(client, trials)
    request = service_pb2.TellAndAskRequest(session_id=session.name, count=1)
    with grpc.insecure_channel(client.address, CHANNEL_OPTIONS) as channel:
        call = channel.unary_unary(
            SERVICE + "TellAndAsk",
            service_pb2.TellAndAskRequest.SerializeToString,
            service_pb2.TellAndAskResponse.FromString,
        )
        response = call(request, timeout=60)
        result = request.results.add(value=1)
        for _ in range(trials):
            result.trial_id = response.trials[0].id
            response = call(request, timeout=60)
    return session.progress.completed


# Each returns the number of trials that it completed.
WAYS: dict[str, Callable[[ng.Client, int], int]] = {
    "bare": bare_calls,
    "optimize": optimize,
    "minimize": minimize,
    "ask-tell": ask_then_tell,
    "asyncio": optimize_in_asyncio,
    "8-threads": functools.partial(optimize, workers=8),
    "64-threads": functools.partial(optimize, workers=64),
}
SERIAL_WAYS = ("optimize", "minimize", "ask-tell")


def serve(address: str) -> None:
    with ng.connect(address) as client:
        for way, trials in map(str.split, sys.stdin):
            start = time.process_time()
            completed = WAYS[way](client, int(trials))
            print(1e6 * (time.process_time() - start) / completed, flush=True)
