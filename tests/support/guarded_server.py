"""A server with tokens. Each has the word "secret" in it, so that a leak can be found."""

import subprocess
from pathlib import Path

from support.http_client import HttpClient
from support.server_process import PATIENCE_SECONDS, ServerProcess
from support.workers import eventually

OPERATOR = "secret-of-the-operator"
ADMIN = "secret-of-a-red-admin"
WORKER = "secret-of-a-red-worker"
READER = "secret-of-a-red-reader"
STRANGER = "secret-of-a-blue-admin"
TOKENS = f"""\
{OPERATOR}
{ADMIN} admin red
{WORKER} worker red
{READER} reader red
{STRANGER} admin blue
"""


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


class GuardedServer(ServerProcess):
    def __init__(self, binary: Path, folder: Path) -> None:
        super().__init__(binary, folder / "server.log")
        self.log.touch()
        self.http = "127.0.0.1:0"
        self.tokens = folder / "tokens"
        self.tokens.write_text(TOKENS)
        self.flags = ["--log-level", "debug"]

    def command(self) -> list[str]:
        return [*super().command(), "--token-file", str(self.tokens)]

    def start(self, *flags: object) -> None:
        self.flags += map(str, flags)
        super().start()

    def refusal(self, *flags: object) -> str:
        """What a server that must not start says."""
        command = [*self.command(), *map(str, flags)]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert ended.returncode == 2, ended.stderr
        assert "secret" not in ended.stderr
        return ended.stderr

    def status_for(self, token: str) -> int:
        return int(HttpClient(self.http).send("GET", "/v1/sessions", None, bearer(token)).status)

    def revoke(self, token: str) -> None:
        self.tokens.write_text(TOKENS.replace(token, f"# {token}"))
        eventually(lambda: self.status_for(token) == 401)
