"""Talking to Rasa through its REST channel, and reading its tracker where the API is on."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from mtt_tui.engines.base import ChatEngine, EngineInfo
from mtt_tui.engines.conversation import reply_event
from mtt_tui.engines.http_client import HttpClient, checked_url
from mtt_tui.engines.rasa.bot import choice_from
from mtt_tui.engines.rasa.client import RasaClient, connect, parse_answer
from mtt_tui.engines.rasa.connection import RasaEngine
from mtt_tui.engines.rasa.probe import SECONDS_PER_TRY, if_offered, model_info
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.rasa.domain import BUILT_IN_ACTIONS, domain_from_json
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, to_json
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import ActionFault, BotEvent, StepAnswer
from mtt_tui.model.cases import base_intent
from mtt_tui.model.errors import EngineError, EngineRefused, EngineUnreachable, InputError
from mtt_tui.model.stories import UserTurn
from mtt_tui.text.secrets import redact_json, register_credentials

_WEBHOOK = re.compile(r"/webhooks/[^/?#]+/webhook/?(?=[?#]|$)")
Event = dict[str, Json]


class RasaChat(RasaEngine, ChatEngine):
    limits = ChatEngine.limits
    takes_metadata = True
    _webhook = "/webhooks/rest/webhook"
    _has_tracker = True

    async def examine(self, seconds_to_answer: float) -> None:
        client = self.client
        client.keep_no_cookies()
        self._log_sizes: dict[str, int] = {}
        self._endpoints()
        version, model = await if_offered(client, client.version), await if_offered(client, client.status)
        self.info = model_info(version, model) if model else EngineInfo(f"Rasa at {client.address}")
        with suppress(InputError):
            if found := await if_offered(client, client.domain):
                self.domain = domain_from_json(found)

    def _connect(self, held: AsyncExitStack) -> RasaClient:
        url = checked_url(self.settings["url"], self.spec.source)
        if named := _WEBHOOK.search(url):
            self._webhook, url = named[0], _WEBHOOK.sub("", url)
        self.context.progress("Connecting to Rasa", None)
        return connect(held, url, self.settings.get)

    def _endpoints(self) -> Json:
        """Never its tracker store or its event broker, which a test should not fill."""
        if not self.settings["endpoints"]:
            return None
        path = self.spec.path(self.settings["endpoints"])
        given = to_json(compose_yaml(read_text(path).text, path), path)
        if not (isinstance(given, dict) and isinstance(given.get("action_endpoint"), dict)):
            raise InputError("this file has no action_endpoint:. Add it, or leave out --endpoints.", path)
        register_credentials(given)
        return {name: given[name] for name in ("action_endpoint", "nlg") if given.get(name)}

    async def set_slots(self, sender: str, slots: Mapping[str, Json]) -> bool:
        events = [{"event": "slot", "name": name, "value": value} for name, value in slots.items()]
        return await self._api("POST", f"/conversations/{sender}/tracker/events", json=events) is not None

    async def say(self, sender: str, turn: UserTurn) -> StepAnswer:
        if self._server:
            self._log_sizes.setdefault(sender, self._server.log_size)
        body = {"sender": sender, "message": turn.text} | (
            {"metadata": turn.metadata} if turn.metadata else {}
        )
        with self.watching_server():
            replies = (await self.client.call("POST", self._webhook, json=body)).json()
        if not (isinstance(replies, list) and all(isinstance(reply, dict) for reply in replies)):
            raise EngineError("Rasa's answer cannot be read: its REST channel must give a list of messages.")
        return StepAnswer(0, events=tuple(map(reply_event, replies)))

    async def look_inside(self, sender: str, turns: Sequence[tuple[str, StepAnswer]]) -> list[StepAnswer]:
        events, answers = await self._tracker(sender), []
        for (_, answer), (start, end) in zip(turns, _spans(events, [text for text, _ in turns]), strict=True):
            if start == end:
                answers.append(answer)
                continue
            # A greeting at the start of the session reaches the user with the first answer.
            own = [event for event in events[:start] if event.get("event") == "bot" and not answers]
            seen = [
                await self._examined(sender, event) for event in _bot_events(own + events[start + 1 : end])
            ]
            # What the tracker holds and the user never got is no reply.
            seen = [event for event in seen if answer.events or event.kind != "reply"]
            answer = replace(answer, events=tuple(seen), is_tracked=True)
            with suppress(EngineError):
                answer = replace(answer, nlu=replace(parse_answer(events[start].get("parse_data")), raw=None))
            answers.append(answer)
        return answers

    async def would_do(self, sender: str, turn: int, intent: str) -> Sequence[BotEvent]:
        events = await self._tracker(sender)
        messages = [at for at, event in enumerate(events) if event.get("event") == "user"]
        with suppress(EngineError, LookupError, TypeError):
            at = messages[turn]
            message, parse = events[at], {"intent": {"name": base_intent(intent), "confidence": 1.0}}
            history = [*events[:at], message | {"parse_data": message["parse_data"] | parse}]
            history += takewhile(lambda event: event.get("event") != "action", events[at + 1 :])
            action = choice_from(await self.client.predict(history)).action
            return [BotEvent("action", action), *(each for each in self.responses() if each.name == action)]
        return ()

    def responses(self) -> Sequence[BotEvent]:
        return self._responses

    @cached_property
    def _responses(self) -> list[BotEvent]:
        listed = (self.domain.raw.get("responses") if self.domain else None) or {}
        return [
            reply_event(each, name) for name, own in listed.items() for each in own if isinstance(each, dict)
        ]

    async def _tracker(self, sender: str) -> list[Event]:
        found = await self._api("GET", f"/conversations/{sender}/tracker", params={"include_events": "ALL"})
        events = found.get("events") if isinstance(found, dict) else None
        return [event for event in events or () if isinstance(event, dict)]

    async def _api(self, method: str, path: str, **options: Json) -> Json:
        """`None` where the server's API is off, or closed to us."""
        if self._has_tracker:
            try:
                with self.watching_server():
                    return (await self.client.call(method, path, **options)).json()
            except EngineRefused:
                self._has_tracker = False
        return None

    async def _examined(self, sender: str, event: BotEvent) -> BotEvent:
        """Rasa goes on after an action has failed, and tells only its own log."""
        if event.fault != "empty_or_unreachable":
            return event
        fault: ActionFault | None = event.fault
        if self._server:
            log = self._server.log_since(self._log_sizes[sender])
            fault = "crashed" if f"exception while running action '{event.name}'" in log else None
            fault = fault and ("unreachable" if "Couldn't connect to the server" in log else fault)
            fault = fault and ("no_endpoint" if "no endpoint is configured" in log else fault)
        elif url := (self._endpoints() or {}).get("action_endpoint", {}).get("url"):
            fault = await self._action_server_state(url)
        return replace(event, fault=fault)

    async def _action_server_state(self, url: str) -> ActionFault:
        http = HttpClient(self.settings["ca_file"], self.settings["proxy"])
        try:
            async with asyncio.timeout(SECONDS_PER_TRY):
                await http.request("GET", f"{url.rstrip('/').removesuffix('/webhook')}/health")
        except EngineUnreachable:
            return "unreachable"
        except (EngineError, TimeoutError):
            return "empty_or_unreachable"
        finally:
            await http.close()
        return "empty"


def _spans(events: list[Event], texts: list[str]) -> Iterator[tuple[int, int]]:
    """Of each message's event and those that it caused. Empty where the tracker lacks the message."""
    starts, at = [], 0
    for text in texts:
        fits = (n for n in range(at, len(events)) if _is_message(events[n], text))
        starts.append(found := next(fits, None))
        at = at if found is None else found + 1
    for number, start in enumerate(starts):
        end = next((each for each in starts[number + 1 :] if each is not None), len(events))
        yield (0, 0) if start is None else (start, end)


def _is_message(event: Event, text: str) -> bool:
    return event.get("event") == "user" and str(event.get("text")).strip() == text.strip()


def _bot_events(events: list[Event]) -> Iterator[BotEvent]:
    action = ""
    for event, following in zip(events, [*events[1:], {"event": "action"}], strict=False):
        metadata = event.get("metadata") or {}
        if event.get("event") == "action":
            action = str(event.get("name") or "")
            is_own = action and action not in BUILT_IN_ACTIONS and not action.startswith("utter_")
            fault: ActionFault | None = None
            if metadata.get("execution_success") is False:  # Only Rasa Pro says so.
                fault = "crashed"
            elif is_own and following.get("event") == "action":
                fault = "empty_or_unreachable"
            yield BotEvent("action", action, fault=fault)
        elif event.get("event") == "bot":
            name = metadata.get("utter_action") or metadata.get("template_name")
            name = name or (action if action.startswith("utter_") else None)
            yield reply_event({**(event.get("data") or {}), "text": event.get("text")}, name)
        elif event.get("event") == "slot":
            yield BotEvent(
                "slot", str(event.get("name")), value=redact_json(event.get("value"), certain_only=True)
            )
