"""Gives a server back the model that it had before mtt loaded others."""

import asyncio
from contextlib import suppress

from mtt_tui.engines.rasa.client import LoadedModel, RasaClient
from mtt_tui.model.errors import EngineError

SECONDS_TO_RESTORE = 900


async def restore(client: RasaClient, first: LoadedModel | None) -> str | None:
    """`first` is `None` for a server that had no model. Returns a warning if it is not as it was."""
    with suppress(EngineError, TimeoutError):
        async with asyncio.timeout(SECONDS_TO_RESTORE):
            if first is None:
                await client.call("DELETE", "/model")
                return None
            if await _reload(client, first):
                return None
    remedy = f"Load {first.file or 'its model'} again, or restart it" if first else "Restart it"
    return f"Rasa at {client.address} could not be put back as it was, and serves another model. {remedy}."


async def _reload(client: RasaClient, first: LoadedModel) -> bool:
    # Rasa 3 tells only the file's name, so its folder is a guess, and a namesake there is told by its id.
    for path in dict.fromkeys((first.path, f"models/{first.file}")) if first.file else ():
        with suppress(EngineError):
            await client.load(path)
            if (await client.status()).id == first.id:
                return True
    return False
