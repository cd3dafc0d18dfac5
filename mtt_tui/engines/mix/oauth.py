"""OAuth client credentials: one token for all requests, renewed before it expires."""

import asyncio
import base64
import re
import time
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from mtt_tui.engines.http_client import HttpClient, Reply, shown_url
from mtt_tui.model.errors import EngineError, EngineUnreachable, EngineUnusable, TransientEngineError
from mtt_tui.text.secrets import register_secret

USUAL_LIFETIME = 900
SECONDS_AHEAD = 60
SECONDS_TO_ANSWER = 10
PAUSES_AT_START = (0.5, 1.5)
LONGEST_PAUSE = 10


@dataclass(frozen=True, slots=True)
class Credentials:
    url: str = field(repr=False)
    client_id: str
    secret: str = field(repr=False)
    scopes: str

    @property
    def basic(self) -> str:
        # The id's colons would end the user name. Unquoting first spares an id that was pasted escaped.
        login = f"{quote(unquote(self.client_id), safe='')}:{self.secret}"
        return register_secret(base64.b64encode(login.encode()).decode())


class Tokens:
    def __init__(self, credentials: Credentials, http: HttpClient) -> None:
        self._credentials = credentials
        self._http = http
        self._server = shown_url(credentials.url)
        self._token = ""
        self._renew_at = 0.0
        self._renewal: asyncio.Task[str] | None = None

    async def start(self) -> None:
        """Gets the first token, so that a wrong credential or address stops a run before its first case."""
        for pause in (*PAUSES_AT_START, None):
            try:
                await self.current()
                return
            except TransientEngineError as error:
                if pause is None:
                    raise EngineUnusable(f"No OAuth token could be had. {error}") from None
                await asyncio.sleep(min(error.retry_after or pause, LONGEST_PAUSE))

    async def close(self) -> None:
        if self._renewal:
            self._renewal.cancel()
            await asyncio.wait([self._renewal])

    async def current(self, refused: str | None = None) -> str:
        """`refused` is a token that a server turned down. Another request may have replaced it already."""
        if refused == self._token:
            self._renew_at = 0.0
        # The wall clock, because a token also ages while the machine sleeps.
        if time.time() < self._renew_at:
            return self._token
        if self._renewal is None or self._renewal.done():
            self._renewal = asyncio.create_task(self._renew())
            # Every waiter may have timed out, and asyncio would print a failure that nobody collected.
            self._renewal.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._renewal)

    async def _renew(self) -> str:
        asked_at = time.time()
        self._token, lifetime = self._read(await self._ask())
        self._renew_at = asked_at + lifetime - min(SECONDS_AHEAD, lifetime / 4)
        return self._token

    async def _ask(self) -> Reply:
        credentials = self._credentials
        try:
            async with asyncio.timeout(SECONDS_TO_ANSWER):
                reply = await self._http.request(
                    "POST",
                    credentials.url,
                    headers={"Authorization": f"Basic {credentials.basic}", "Accept": "application/json"},
                    data={"grant_type": "client_credentials", "scope": credentials.scopes},
                )
        except TimeoutError:
            raise EngineUnreachable(f"{self._server} did not answer. Check the address.") from None
        if reply.status in (400, 401, 403):
            raise EngineUnusable(
                f"{self._server} refused the credentials (HTTP {reply.status}: {reply.reason()}). Check "
                "`client_id`, `client_secret` and `oauth_scopes`, and that they are for this geography."
            )
        try:
            return reply.checked()
        except TransientEngineError as error:
            raise TransientEngineError(f"{self._server}: {error}", error.retry_after) from None
        except EngineError as error:
            raise EngineUnusable(f"{self._server} gave no token. {error}") from None

    def _read(self, reply: Reply) -> tuple[str, float]:
        try:
            body = reply.json()
            token = register_secret(body["access_token"])
            lifetime = float(body.get("expires_in") or USUAL_LIFETIME)
            if re.fullmatch(r"[!-~]+", token):
                return token, lifetime
        except (EngineError, KeyError, TypeError, ValueError):
            pass
        # The answer is not quoted: a broken one may still hold a token.
        raise TransientEngineError(f"The answer of {self._server} holds no usable token. Check the address.")
