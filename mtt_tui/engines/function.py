"""A Python function as an NLU engine: `--nlu-engine module:name`."""

import hashlib
import inspect
import json
import math
import pkgutil
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, Self

from mtt_tui.engines.base import EngineInfo, NluEngine, in_thread
from mtt_tui.engines.settings import Setting
from mtt_tui.model.answers import Entity, Prediction, Reading, Transcript
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError

Returned = str | Prediction | Mapping[str, Any] | None
Function = Callable[[str], Returned | Awaitable[Returned]]


class FunctionNlu(NluEngine):
    SUMMARY = "a Python function"
    SETTINGS = (
        Setting("function", "the function itself, which only the API can give", object, advanced=True),
    )
    names_its_model = False

    async def __aenter__(self) -> Self:
        self._function: Function = self.settings["function"] or await in_thread(self._imported)
        self.info = EngineInfo(self.spec.kind, _source_digest(self._function))
        return self

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        # In a thread, so that a slow function holds up no time-out, and may start a loop of its own.
        try:
            answer = await in_thread(lambda: self._function(text))
            answer = await answer if inspect.isawaitable(answer) else answer
        except (SystemExit, KeyboardInterrupt) as stop:
            raise EngineUnusable(f"The function raised {stop!r}, so the run was stopped.") from None
        if answer is None or isinstance(answer, str):
            return Prediction(text, str(answer) if answer else None)
        if isinstance(answer, Mapping):
            return _from_rasas_form(text, answer)
        try:
            return _storable(answer)
        except (AttributeError, TypeError, ValueError) as fault:
            cause = f"a Prediction with a wrong field ({fault})" if isinstance(answer, Prediction) else None
            raise EngineError(
                f"The function returned {cause or repr(answer)[:80]}."
                " Return an intent, a Prediction or a dict like Rasa's."
            ) from None

    def _imported(self) -> Function:
        """From the working directory, or from that of the config file which sets the engine up."""
        folder = str(self.spec.path("").absolute())
        if folder not in sys.path:
            sys.path.append(folder)
        try:
            function: Function = pkgutil.resolve_name(self.spec.kind)
        except (Exception, SystemExit) as error:
            raise InputError(
                f'The engine "{self.spec.kind}" cannot be imported: {type(error).__name__}: {error}.'
                f" Name a function as MODULE:NAME, with the module in {folder} or on PYTHONPATH."
            ) from error
        if not callable(function):
            raise InputError(f'The engine "{self.spec.kind}" is not a function. Name one that takes a text.')
        return function


def _from_rasas_form(text: str, answer: Mapping[str, Any]) -> Prediction:
    """Only the intent is needed, and it may be a bare name."""
    from mtt_tui.engines.rasa.client import parse_answer

    given = _plain(dict(answer))
    if "intent" not in given:
        raise EngineError(f"The function returned {repr(answer)[:80]}. A dict needs the key `intent`.")
    intent = given["intent"] if isinstance(given["intent"], dict) else {"name": given["intent"]}
    given["intent"] = {"confidence": given.get("confidence")} | intent
    return parse_answer({"text": text, "entities": []} | given)


def _source_digest(function: Function) -> str | None:
    with suppress(OSError, TypeError):
        return hashlib.sha256(inspect.getsource(function).encode()).hexdigest()[:12]
    return None


def _storable(answer: Prediction) -> Prediction:
    """With Python's own numbers for NumPy's, and with nothing that would stop the run when it is stored."""
    return replace(
        answer,
        text=_text(answer.text),
        intent=None if answer.intent is None else _text(answer.intent),
        confidence=_share(answer.confidence),
        entities=_entities(answer.entities),
        ranking=tuple(
            Reading(_text(r.intent), _share(r.confidence), r.entities and _entities(r.entities))
            for r in answer.ranking
        ),
        tokens=answer.tokens and tuple((int(start), int(end)) for start, end in answer.tokens),
        raw=_plain(answer.raw),
    )


def _entities(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    return tuple(
        replace(
            Entity(**_plain(asdict(each))),
            name=_text(each.name),
            literal=_text(each.literal),
            confidence=_share(each.confidence),
        )
        for each in entities
    )


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return str(value)


def _share(value: Any) -> float | None:
    return None if value is None or not math.isfinite(value) else float(value)


def _plain(value: Any) -> Any:
    text = json.dumps(value, default=lambda other: other.tolist() if hasattr(other, "tolist") else str(other))
    return json.loads(text, parse_constant=lambda _: None)
