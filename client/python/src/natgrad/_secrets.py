"""Keeps natgrad's own secrets out of the text that is stored with a trial or logged."""

import os

SECRET_VARIABLES = ("NATGRAD_TOKEN", "NATGRAD_POSTGRES")
# Hiding a shorter text would damage ordinary words, and so short a token can be guessed anyway.
SHORTEST_SECRET = 6

_tokens: set[str] = set()


def remember(token: str) -> None:
    _tokens.add(token)


def hide(text: str) -> str:
    """Replaces each known secret. A traceback may quote the environment or a line of code."""
    secrets = _tokens | {os.environ.get(name, "").strip() for name in SECRET_VARIABLES}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "[hidden]")
    return text
