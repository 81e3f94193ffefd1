"""Keeps natgrad's own secrets out of the text that is stored with a trial or logged."""

import os

SECRET_VARIABLES = ("NATGRAD_TOKEN", "NATGRAD_POSTGRES")
# Replacing a shorter text would damage ordinary words, and such a token can be guessed anyway.
SHORTEST_SECRET = 6

_tokens: set[str] = set()


def remember(token: str) -> None:
    _tokens.add(token)


def hide(text: str) -> str:
    """A traceback may quote a simulator's environment, or a line of the user's program."""
    secrets = _tokens | {os.environ.get(name, "").strip() for name in SECRET_VARIABLES}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "[hidden]")
    return text
