"""Certificates for loopback, made with the openssl program."""

from pathlib import Path

from support.programs import run


class Authority:
    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.cert, self.key = self._make(name)

    def sign(self, name: str, names: str = "IP:127.0.0.1") -> tuple[Path, Path]:
        """A certificate and its key."""
        extensions = "-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"
        return self._make(name, "-CA", self.cert, "-CAkey", self.key, *extensions)

    def _make(self, name: str, *more: str | Path) -> tuple[Path, Path]:
        cert, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        kind = "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"
        files = "-keyout", key, "-out", cert
        run("openssl", "req", "-x509", *kind, "-subj", f"/CN={name}", *files, *more)
        return cert, key
