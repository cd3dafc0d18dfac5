"""Finds out, before a run starts, what a server is and whether it can interpret text."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from mtt_tui.engines.base import EngineInfo
from mtt_tui.engines.meter import count_request
from mtt_tui.engines.rasa.client import LoadedModel, RasaClient
from mtt_tui.model.answers import Prediction
from mtt_tui.model.errors import (
    EngineError,
    EngineRefused,
    EngineUnreachable,
    EngineUnusable,
    TransientEngineError,
)

T = TypeVar("T")

PROBE_TEXT = "mtt connection test"
SECONDS_PER_TRY = 4.0
SECONDS_OF_RETRIES = 6.0
FIRST_PAUSE = 0.1
MOST_FAILED_CONNECTIONS = 3
_UNKNOWN_MODEL = "The server does not answer /status, so mtt cannot tell when its model changes."


async def probe(client: RasaClient, seconds_to_parse: float) -> EngineInfo:
    """Raises `EngineUnusable`. A gateway that passes on nothing but `/model/parse` is good enough."""
    info, has_nlu = await identify(client, seconds_to_parse)
    if not has_nlu:
        raise EngineUnusable(
            "The Rasa model has no NLU part, so it cannot interpret text."
            " Use a model from `rasa train` or `rasa train nlu`."
        )
    return info


async def identify(client: RasaClient, seconds_to_parse: float) -> tuple[EngineInfo, bool]:
    """The server's name, and whether its model has an NLU part. Raises `EngineUnusable`."""
    has_nlu = True
    version = await if_offered(client, client.version)
    model = await if_offered(client, client.status)
    count_request()
    try:
        async with asyncio.timeout(seconds_to_parse):
            answer = await client.parse(PROBE_TEXT)
    except (EngineRefused, EngineUnusable) as error:
        raise await _unusable(client, error) from None
    except (TransientEngineError, TimeoutError):
        pass  # The runner has retries for these.
    except EngineError as error:
        if not (version or model):
            raise await _unusable(client, error) from None
    else:
        has_nlu = not _lacks_nlu(answer, version)
    return model_info(version, model), has_nlu


def model_info(version: str | None, model: LoadedModel | None) -> EngineInfo:
    name = f"Rasa {version}" if version else "Rasa"
    if model is None:
        return EngineInfo(f"{name}, unknown model", None, version, (_UNKNOWN_MODEL,))
    return EngineInfo(f"{name}, {model.file or 'unnamed model'}", model.id, version)


async def if_offered(client: RasaClient, ask: Callable[[], Awaitable[T]]) -> T | None:
    try:
        return await patiently(ask)
    except (TransientEngineError, EngineUnusable) as error:
        raise EngineUnusable(f"Rasa at {client.address} cannot be used. {error}") from None
    except EngineError:
        return None


async def patiently(ask: Callable[[], Awaitable[T]]) -> T:
    """Rides out a passing fault, yet gives up on a wrong address within seconds."""
    deadline = time.monotonic() + SECONDS_OF_RETRIES
    pause, failed_connections = FIRST_PAUSE, 0
    while True:
        try:
            async with asyncio.timeout(SECONDS_PER_TRY):
                return await ask()
        except TimeoutError:
            fault = TransientEngineError(f"No answer came in {SECONDS_PER_TRY:g} s. Check the address.")
        except TransientEngineError as error:
            fault = error
        failed_connections += isinstance(fault, EngineUnreachable)
        left = deadline - time.monotonic()
        if left <= 0 or failed_connections == MOST_FAILED_CONNECTIONS:
            raise fault
        await asyncio.sleep(min(left, max(pause, fault.retry_after or 0)))
        pause *= 2


async def _unusable(client: RasaClient, error: EngineError) -> EngineUnusable:
    if str(error).startswith("HTTP 404") and await _greets_as_rasa(client):
        return EngineUnusable(f"Rasa at {client.address} has its API off. Start it with --enable-api.")
    return EngineUnusable(f"Rasa at {client.address} cannot be used. {error}")


async def _greets_as_rasa(client: RasaClient) -> bool:
    with suppress(EngineError):
        return (await patiently(lambda: client.call("GET", "/"))).body.startswith(b"Hello from Rasa")
    return False


def _lacks_nlu(answer: Prediction, version: str | None) -> bool:
    if version and version.startswith(("1.", "2.")):
        # Without NLU these take the text itself for the intent's name.
        return answer.intent == PROBE_TEXT
    return answer.intent is None and answer.tokens is None and "intent_ranking" not in answer.raw
