"""The status that Mix puts inside a successful call."""

from mtt_tui.model.errors import EngineError, EngineRefused, TransientEngineError
from mtt_tui.text.secrets import redact

LONGEST_REASON = 300


class TokenRefused(EngineRefused):
    """The server wants a token, or a newer one."""


def reason(*parts: object) -> str:
    """The server's words on one line. Secrets go before the cut, which could leave half of one."""
    text = " ".join(redact(": ".join(str(part) for part in parts if part)).split())
    return text if len(text) <= LONGEST_REASON else f"{text[:LONGEST_REASON]}…"


def status_error(code: int, message: str, details: str) -> EngineError:
    text = reason(f"Mix status {code}", message, details)
    if code == 401:
        return TokenRefused(text)
    if code in (403, 404):
        return EngineRefused(f"{text.rstrip('.')}. Check the URNs and the credentials.")
    if code in (408, 429) or code >= 500:
        return TransientEngineError(text)
    return EngineError(text)


def status_warnings(message: str, details: str) -> tuple[str, ...]:
    return (reason(message, details),) if "warning" in message.lower() else ()
