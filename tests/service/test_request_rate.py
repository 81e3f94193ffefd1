"""A project that calls too often is slowed down, and loses nothing."""

import asyncio
import time

import natgrad as ng
import pytest
from support.guarded_server import ADMIN, STRANGER, WORKER, bearer
from support.http_client import HttpClient
from support.workers import PLANE


def test_a_refusal_says_when_to_come_back_and_spares_other_projects(guarded):
    guarded.start("--max-request-rate", 1)
    gateway = HttpClient(guarded.http)
    answers = [gateway.send("GET", "/v1/sessions", None, bearer(WORKER)) for _ in range(5)]
    assert answers[0].status == 200
    refusal = next(answer for answer in answers if answer.status == 429)
    assert refusal.headers["Retry-After"] == "1"
    assert "limit of 1 requests a second" in refusal.error["message"]
    assert guarded.status_for(STRANGER) == 200
    assert gateway.send("GET", "/healthz").status == 200
    with (
        ng.connect(guarded.address, ADMIN, retry_timeout=0.01) as client,
        pytest.raises(ng.ResourceExhaustedError, match="--max-request-rate"),
    ):
        [client.sessions() for _ in range(5)]


def test_python_waits_its_turn(guarded):
    guarded.start("--max-request-rate", 40)

    async def tell_at_once():
        async with ng.connect_async(guarded.address, WORKER) as client:
            session = await client.session("s")
            await asyncio.gather(*(session.tell(trial, 1.0) for trial in await session.ask(20)))

    start = time.monotonic()
    with ng.connect(guarded.address, WORKER) as client:
        session = client.create_session("s", PLANE, "random")
        for trial in session.ask(60):
            session.tell(trial, 1.0)
        asyncio.run(tell_at_once())
        assert session.progress.completed == 80
    assert time.monotonic() - start > 1
