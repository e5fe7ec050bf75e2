"""The certificate of the network listener: the owner's own, or one that the gateway signs itself."""

from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from hive_core.keys import write_private
from hive_core.network.addresses import as_address
from hive_core.schema import now


def ensure_certificate(path: Path, names: set[str]) -> str:
    """Makes the PEM file (key, then certificate) if there is none, and returns its SHA-256 fingerprint."""
    if not path.exists():
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "HivemindOS")])
        alternatives = [
            x509.IPAddress(ip_address(name)) if as_address(name) else x509.DNSName(name) for name in sorted(names)
        ]
        certificate = (
            x509.CertificateBuilder()
            .subject_name(subject)
            .issuer_name(subject)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now() - timedelta(days=1))
            .not_valid_after(now() + timedelta(days=3650))
            .add_extension(x509.SubjectAlternativeName(alternatives), critical=False)
            .sign(key, hashes.SHA256())
        )
        pem = serialization.Encoding.PEM
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        write_private(path, (private + certificate.public_bytes(pem)).decode())
    return x509.load_pem_x509_certificate(path.read_bytes()).fingerprint(hashes.SHA256()).hex(":").upper()
