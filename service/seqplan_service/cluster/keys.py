"""Keys for a cluster's TLS: `python -m seqplan_service.cluster.keys FOLDER`.

Dask runs any code that it is sent, so whoever holds these keys may run code on the workers.
"""

import argparse
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple, Self

from distributed.security import Security

_LIFETIME = timedelta(days=20 * 365)


class Keys(NamedTuple):
    """The files that every member of a cluster holds."""

    ca_file: Path
    cert: Path
    key: Path

    @classmethod
    def inside(cls, folder: Path) -> Self:
        return cls(folder / "ca.pem", folder / "cert.pem", folder / "key.pem")

    def security(self) -> Security:
        files = {
            f"tls_{role}_{kind}": str(getattr(self, kind))
            for role in ("client", "scheduler", "worker")
            for kind in ("cert", "key")
        }
        return Security(require_encryption=True, tls_ca_file=str(self.ca_file), **files)


def generate(folder: Path) -> Keys:
    """Write a new key, and a certificate that is its own authority: it vouches for no other."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "seqplan cluster")])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _LIFETIME)
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )
    secret = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    keys = Keys.inside(folder)
    for file, content in zip(keys, (certificate, certificate, secret), strict=True):
        file.touch(mode=0o600)
        file.write_bytes(content)
    return keys


def main() -> None:
    parser = argparse.ArgumentParser(description="Make ca.pem, cert.pem and key.pem, if absent.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not all(file.exists() and file.stat().st_size for file in Keys.inside(folder)):
        generate(folder)


if __name__ == "__main__":
    main()
