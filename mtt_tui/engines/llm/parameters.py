"""A request's parameters: the usual ones, the user's, and what a server turns out to need instead."""

import json
import re
from collections.abc import Callable, Mapping

from mtt_tui.engines.llm.settings import OPTIONAL_PARAMETERS
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact_json, register_credentials

LIMIT, NEWER_LIMIT = "max_tokens", "max_completion_tokens"
_TOKENS_TO_ANSWER, _TOKENS_TO_THINK = 500, 8000
_IF_LEFT_OUT = {
    "temperature": "The model takes no temperature, so its answers may vary from run to run.",
    "logprobs": "The model gives no logprobs, so its answers have no confidence.",
    "response_format": "The model takes no schema, so only the prompt describes the answer.",
}


class Parameters:
    """What the user sets in `body` is never changed."""

    def __init__(
        self, settings: Mapping[str, Json], schema: Json, fault: Callable[[str], InputError]
    ) -> None:
        omit, self._own = settings["omit"] or [], settings["body"] or {}
        omit = omit.replace(",", " ").split() if isinstance(omit, str) else omit
        if not isinstance(omit, list) or any(name not in OPTIONAL_PARAMETERS for name in omit):
            raise fault(f"`omit` must list some of: {', '.join(OPTIONAL_PARAMETERS)}.")
        if reserved := sorted(self._own.keys() & {"model", "messages", "stream"}):
            raise fault(f"`body` cannot set {reserved[0]}. Take it out.")
        try:
            json.dumps(self._own, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise fault(f"`body` is not JSON: {error}. Put such a value in quotes.") from None
        register_credentials(self._own)
        usual = {
            "temperature": 0,
            LIMIT: _TOKENS_TO_ANSWER,
            "logprobs": True,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "interpretation", "strict": True, "schema": schema},
            },
        }
        usual = {name: value for name, value in usual.items() if name not in omit}
        unlimited = {name: value for name, value in self._own.items() if name not in (LIMIT, NEWER_LIMIT)}
        self.identity: Json = redact_json(usual | unlimited)
        """What makes it another model. A new key or limit changes no whole answer, so a run can go on."""
        if NEWER_LIMIT in self._own:
            usual.pop(LIMIT, None)
        self.in_force: dict[str, Json] = usual | self._own
        """Replaced, never altered, so that a request can tell whether it was made with the latest."""
        self.warnings: tuple[str, ...] = ()

    @property
    def limit_name(self) -> str:
        return NEWER_LIMIT if NEWER_LIMIT in self.in_force else LIMIT

    def adapt_to_refusal(self, reason: str) -> bool:
        """Leaves out what the server names, as reasoning models refuse most of it. False if it names none."""
        words = set(re.findall(r"\w+", reason.lower()))
        refused = (words & self.in_force.keys()) - self._own.keys()
        kept = {name: value for name, value in self.in_force.items() if name not in refused}
        if LIMIT in refused and NEWER_LIMIT in words and self.in_force[LIMIT] == _TOKENS_TO_ANSWER:
            kept[NEWER_LIMIT] = _TOKENS_TO_THINK
        if refused:
            self.in_force = kept
            self.warnings += tuple(words for name, words in _IF_LEFT_OUT.items() if name in refused)
        return bool(refused)

    def make_room_to_think(self) -> bool:
        """False if there is no more room to give."""
        if can_grow := LIMIT not in self._own and self.in_force.get(LIMIT) == _TOKENS_TO_ANSWER:
            self.in_force = self.in_force | {LIMIT: _TOKENS_TO_THINK}
        return can_grow
