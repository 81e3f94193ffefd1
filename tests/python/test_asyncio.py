"""The asyncio client. It shares its logic with the blocking one, so this tests what differs."""

import asyncio
import time

import natgrad as ng
import pytest
from support.workers import PLANE, bowl


@pytest.fixture
def run(server):
    def run(scenario, **settings):
        async def main():
            async with ng.connect_async(server.address) as client:
                return await scenario(await client.create_session("s", PLANE, **settings))

        return asyncio.run(main())

    return run


def test_both_clients_have_the_same_members():
    for blocking, twin in [(ng.Client, ng.AsyncClient), (ng.Session, ng.AsyncSession)]:
        names = [{name for name in dir(each) if name[0] != "_"} for each in (blocking, twin)]
        assert names[0] == names[1]


def test_workers_and_a_watcher_outlast_a_restart(run, server):
    async def work(session):
        while not await session.done():
            for trial in await session.ask(2):
                if trial.id == 10:
                    server.restart()
                await session.tell(trial, bowl(trial))

    async def watch(session):
        return [trial.id async for update in session.watch(0) for trial in update.trials]

    async def scenario(session):
        return await asyncio.gather(watch(session), work(session), work(session))

    assert sorted(run(scenario, max_evaluations=20)[0]) == list(range(1, 21))


def test_leases_outlast_a_blocked_event_loop(run):
    async def scenario(session):
        [held] = await session.ask()
        time.sleep(2)
        [other] = await session.ask()
        return held.id, other.id

    assert run(scenario, lease_duration=1) == (1, 2)


def test_optimize_runs_coroutines_at_once_and_gives_back_when_cancelled(run):
    async def scenario(session):
        stalled = asyncio.Queue()

        async def f(trial):
            if trial.id > 5:
                stalled.put_nowait(trial)
                await asyncio.Event().wait()
            return bowl(trial)

        task = asyncio.create_task(session.optimize(f, workers=3))
        for _ in range(3):
            await stalled.get()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        progress = await session.progress()
        assert (progress.completed, progress.queued, progress.running) == (5, 3, 0)
        return await session.optimize(bowl, workers=2)

    assert run(scenario, max_evaluations=20).nfev == 20


def test_errors_are_those_of_the_blocking_client(server):
    async def scenario():
        client = await ng.connect_async(server.address)
        with pytest.raises(ng.InvalidArgumentError, match=r"space\['a'\]") as refusal:
            await client.create_session("s", {"a": ng.Real(1, 0)})
        assert "parameters[0]" in refusal.value.field
        session = await client.create_session("s", PLANE)
        updates = session.watch(0)
        await anext(updates)
        waiting = asyncio.ensure_future(anext(updates))
        await session.progress()
        await client.close()
        for call in (waiting, session.ask()):
            with pytest.raises(ng.FailedPreconditionError, match="closed"):
                await call
        server.kill()
        with pytest.raises(ng.UnavailableError, match="natgrad serve"):
            await ng.connect_async(server.address, connect_timeout=0.2)

    asyncio.run(scenario())


def test_the_blocking_client_works_inside_an_event_loop(client):
    async def as_in_a_notebook():
        session = client.create_session("s", PLANE, max_evaluations=3)
        session.optimize(bowl)
        return sum(len(update.trials) for update in session.watch(0))

    assert asyncio.run(as_in_a_notebook()) == 3
