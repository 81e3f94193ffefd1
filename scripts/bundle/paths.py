"""Takes the build machine's paths out of a binary.

conda writes the environment's path into its libraries, which look there for certificates, settings
and plugins. On another machine, some other user might be able to create that folder.
"""

import re
from pathlib import Path

from bundle import Refusal

# Only root could create this folder, so what a library seeks below it is never found. That also
# keeps out the host's plugins and its openssl.cnf, which suit other builds of the libraries.
NOWHERE = b"/nonexistent"

# Paths below the environment, and the paths on the user's machine that replace them.
ON_THE_HOST = {
    # OpenSSL trusts both a file and a folder. Red Hat has this file, and Debian this folder.
    b"/ssl/cert.pem": b"/etc/pki/tls/cert.pem",
    b"/ssl/certs": b"/etc/ssl/certs",
    # The folder of libpq's pg_service.conf, as in the Debian build.
    b"/etc": b"/etc/postgresql-common",
}


def spellings(folder: Path) -> bytes:
    """A pattern for `folder` as given and with its links resolved, since tools write either.

    On a cluster, /home is often a link to the likes of /gpfs/home.
    """
    return b"(?:%s|%s)" % (re.escape(bytes(folder.resolve())), re.escape(bytes(folder)))


def replace_prefix(binary: Path, prefix: Path) -> None:
    """Rewrites each C string that holds `prefix`, and pads it so that nothing else moves."""
    old = spellings(prefix)

    def rewrite(match: re.Match[bytes]) -> bytes:
        text, below = match[0], match[1]
        new = ON_THE_HOST.get(below) or re.sub(old, NOWHERE, text)
        if len(new) > len(text):
            raise Refusal(f"{prefix} is too short a path to be replaced in {binary.name}")
        return new.ljust(len(text), b"\0")

    binary.write_bytes(re.sub(old + rb"([^\0]*)", rewrite, binary.read_bytes()))


def check_absent(binary: Path, folder: Path) -> None:
    path = spellings(folder) + rb"/[ -~]*"
    content = binary.read_bytes()
    for match in re.finditer(path, content):
        # A short name such as /src is also the middle of unrelated paths.
        if not re.match(rb"[\w.]", content[match.start() - 1 : match.start()]):
            raise Refusal(f"{binary.name} holds the build machine's path {match[0].decode()}")
