"""Generated keys and certificates, which are of use only together."""

import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from undry.model.secrets.carriers import decoded

PEM = re.compile(r"-----BEGIN [A-Z ]{1,40}-----[^-]*-----END [A-Z ]{1,40}-----")


class Pem(NamedTuple):
    """A private key or a certificate."""

    public_key: bytes
    is_key: bool = True
    names: str = ""
    """Whom a certificate is for, and from whom."""
    subject: str = ""
    issuer: str = ""
    expiry: datetime | None = None

    def belongs_with(self, other: "Pem") -> bool:
        is_chain = not (self.is_key or other.is_key) and (self.issuer == other.subject or other.issuer == self.subject)
        return self.public_key == other.public_key or is_chain


def pems_in(text: str) -> list[Pem]:
    """However they are indented or escaped, and also in base64."""
    blocks = PEM.findall(text if "-----" in text else decoded(text) or "")
    return [pem for block in blocks if (pem := _read(block))]


def any_belong_together(some: Iterable[Pem], others: list[Pem]) -> bool:
    return any(one.belongs_with(other) for one in some for other in others)


def laid_out_as(block: str, model: str) -> str:
    """A block with the indentation and line ends of another."""
    between = re.search(r"-----((?:\s|\\[rn])+)", model)
    return between[1].join(_lines(block)) if between and PEM.fullmatch(block) else block


def _lines(block: str) -> list[str]:
    return [line.strip() for line in re.split(r"\n|\\[rn]", block) if line.strip()]


def _read(block: str) -> Pem | None:
    from cryptography import x509
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization as formats

    form = formats.Encoding.DER, formats.PublicFormat.SubjectPublicKeyInfo
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        head, *body, _ = _lines(block)
        content = base64.b64decode("".join(body))
        if "PRIVATE KEY" in head:
            key = formats.load_der_private_key(content, None, unsafe_skip_rsa_key_validation=True)
            return Pem(key.public_key().public_bytes(*form))
        certificate = x509.load_der_x509_certificate(content)
        subject, issuer = certificate.subject.rfc4514_string(), certificate.issuer.rfc4514_string()
        alternatives = (it.value for it in certificate.extensions if isinstance(it.value, x509.SubjectAlternativeName))
        names = ", ".join([subject, *sorted(str(name.value) for names in alternatives for name in names)])
        public_key = certificate.public_key().public_bytes(*form)
        return Pem(public_key, False, f"{names} from {issuer}", subject, issuer, certificate.not_valid_after_utc)
    return None
