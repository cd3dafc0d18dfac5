"""Where a Mix service is, and whether the way there is encrypted."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact, register_url_secrets


@dataclass(frozen=True, slots=True)
class Endpoint:
    host: str
    port: int
    tls: bool

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{'https' if self.tls else 'http'}://{self.address}"


def read_endpoint(settings: Mapping[str, Json], source: Path | None) -> Endpoint:
    scheme, host, port = _split(settings["url"].strip(), source)
    tls = settings["tls"]
    if scheme and tls is not None and tls != (scheme == "https"):
        raise InputError(f"The address starts with {scheme}://, and `tls` says otherwise. Drop one.", source)
    if tls is None:
        tls = scheme == "https" if scheme else _implies_tls(settings, host, port)
    return Endpoint(host, port or (443 if tls else 80), tls)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _implies_tls(settings: Mapping[str, Json], host: str, port: int | None) -> bool:
    """A token travels in clear only if it came in clear and stays on this machine."""
    if port in (None, 443) or settings["ca_file"]:
        return True
    if not settings["oauth_enabled"]:
        return False
    came_in_clear = (settings["oauth_url"] or "").startswith("http://")
    return not (came_in_clear and is_loopback(host) and not settings["proxy"])


def _split(url: str, source: Path | None) -> tuple[str, str, int | None]:
    whole = url if "://" in url else f"//{url}"
    register_url_secrets(f"https:{whole}" if whole != url else url)
    try:
        parts = urlsplit(whole)
        plain = not (parts.path.strip("/") or parts.query or "@" in parts.netloc or " " in url)
        if plain and parts.hostname and parts.scheme in ("", "http", "https"):
            return parts.scheme, parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(f"{redact(url)} is not the address of a Mix service. Write it as host:port.", source)
