"""A chat completion as a `Prediction`. What is cut off, refused or malformed is no answer, never a guess."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

from mtt_tui.engines.http_client import parsed_json, refuse_secrets
from mtt_tui.engines.http_nlu.fields import excerpt
from mtt_tui.engines.llm.labels import Labels
from mtt_tui.engines.local_nlu.phrases import phrase_of
from mtt_tui.model.answers import Entity, Prediction, Usage
from mtt_tui.model.cases import Annotation, Json
from mtt_tui.model.errors import EngineError, UnusableAnswer
from mtt_tui.text.spans import Locator, Span

INVENTED = "The model invented an entity: its words are not in the text."
# Some servers leave a model's thinking in the answer, and without a schema most models fence their JSON.
_WRAPPED = re.compile(r"(?s)\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?(.*)```\s*|(.*))")
_INTENT = re.compile(rb'"intent"\s*:\s*"((?:[^"\\]|\\.)*)"')


class CutOff(UnusableAnswer):
    """The model ran out of tokens."""


class OffSchema(UnusableAnswer):
    """The model ended of its own accord, with what the schema does not allow."""


def usage_of(completion: Json) -> Usage:
    counts = (_at(completion, "usage", name) for name in ("prompt_tokens", "completion_tokens"))
    input_tokens, output_tokens = (count if type(count) is int and count >= 0 else None for count in counts)
    return Usage(input_tokens, output_tokens)


def read_completion(completion: Json, text: str, labels: Labels, language: str) -> Prediction:
    usage, choice = usage_of(completion), _at(completion, "choices", 0)
    content = _content(completion, usage)
    answer: Json = None
    with suppress(EngineError):
        wrapped = _WRAPPED.fullmatch(content)
        assert wrapped
        answer = parsed_json((wrapped[1] or wrapped[2] or "").encode(errors="replace"))
    if fault := _fault(answer, labels):
        raise OffSchema(f"The answer {fault}: {excerpt(content if answer is None else answer)}", usage)
    intent = answer["intent"] if labels.intents else None
    entities = _entities(answer["entities"] if labels.entities else (), text, labels, language)
    return Prediction(
        text,
        intent,
        _confidence(_at(choice, "logprobs", "content"), intent) if intent else None,
        entities,
        warnings=(INVENTED,) if any(entity.invented for entity in entities) else (),
        usage=usage,
    )


def without_logprobs(completion: Json) -> Json:
    """They are a hundred times the size of the rest."""
    choices = [{**choice, "logprobs": None} for choice in completion["choices"][:1]]
    return {**completion, "choices": choices}


def _content(completion: Json, usage: Usage) -> str:
    choice = _at(completion, "choices", 0)
    ending, content = _at(choice, "finish_reason"), _at(choice, "message", "content")
    if not isinstance(_at(choice, "message"), dict) and ending != "content_filter":
        raise OffSchema(f"The answer is not a chat completion: {excerpt(completion)}", usage)
    if ending == "content_filter":
        raise UnusableAnswer("The server's content filter withheld the answer.", usage)
    if refusal := _at(choice, "message", "refusal"):
        raise UnusableAnswer(f"The model refused: {excerpt(refusal)}", usage)
    if ending == "length":
        raise CutOff(f"The answer was cut off at the limit of tokens: {excerpt(content or '')}", usage)
    return content if isinstance(content, str) else ""


def _fault(answer: Json, labels: Labels) -> str | None:
    """A further field does no harm, and is let pass."""
    if not isinstance(answer, dict):
        return "is not a JSON object"
    if labels.intents and answer.get("intent") not in labels.intents:
        return "has none of the listed intents"
    if not labels.entities:
        return None
    if not isinstance(mentions := answer.get("entities"), list):
        return "has no list of entities"
    if not all(isinstance(_at(mention, part), str) for mention in mentions for part in ("name", "text")):
        return "has an entity without a name and a text"
    return None if all(m["name"] in labels.entities for m in mentions) else "has an entity that is not listed"


def _entities(mentions: Sequence[Json], text: str, labels: Labels, language: str) -> tuple[Entity, ...]:
    locator, taken, entities = Locator(text, text, language), set[Span](), []
    for mention in mentions:
        kind, words = labels.entities[mention["name"]], mention["text"].strip()
        chain = kind.chain or kind.name
        spans = locator.expected(Annotation(chain, literal=words), words) if words else []
        if span := next((span for span in spans if span not in taken), spans[0] if spans else None):
            taken.add(span)
            start, end = _as_quoted(span, words, text)
            literal = text[start:end]
            value = labels.values.value_of(chain, literal, phrase_of(literal, language).split(" "))
            entity = Entity(chain, literal, value, start, end, role=kind.role, group=kind.group)
        else:
            refuse_secrets([words])
            entity = Entity(
                chain, "", f"“{words}” (invented)", role=kind.role, group=kind.group, invented=True
            )
        if entity not in entities:
            entities.append(entity)
    return tuple(entities)


def _as_quoted(span: Span, words: str, text: str) -> Span:
    """With any punctuation at its edges that the model quoted too."""
    start = text.find(words, max(0, span[1] - len(words)), span[0] + len(words))
    return span if start < 0 else (start, start + len(words))


def _confidence(tokens: Json, intent: str) -> float | None:
    """The probability of all the tokens that spell the intent: the first alone is often shared."""
    with suppress(TypeError, ValueError, LookupError, AttributeError):
        pieces = [bytes(list(token.get("bytes") or token["token"].encode())) for token in tokens]
        *_, named = _INTENT.finditer(b"".join(pieces))
        if json.loads(b'"%s"' % named[1]) == intent:
            spans = pairwise(accumulate(map(len, pieces), initial=0))
            own = (
                t
                for t, (at, end) in zip(tokens, spans, strict=True)
                if at < named.end(1) and end > named.start(1)
            )
            return math.exp(min(sum(token["logprob"] for token in own), 0))
    return None


def _at(data: Json, *path: str | int) -> Json:
    """`None` where the answer has no such part."""
    with suppress(LookupError, TypeError):
        for step in path:
            data = data[step]
        return data
    return None
