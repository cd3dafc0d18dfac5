"""A chat completion as a `Prediction`. What is cut off, refused or malformed is no answer, never a guess."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

from mtt_tui.engines.http_client import parsed_json, refuse_secrets
from mtt_tui.engines.http_nlu.answer import excerpt
from mtt_tui.engines.llm.labels import Labels
from mtt_tui.engines.local_nlu.phrases import phrase_of
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.answers import Entity, Prediction, Usage
from mtt_tui.model.errors import EngineError, UnusableAnswer
from mtt_tui.text.spans import Locator, Span

INVENTED = "The model invented an entity: its words are not in the text."
INVENTED_NAME = "The model invented a name that it was not offered."
_END_OF_THINKING = "</think>"
# Without a schema, most models fence their JSON.
_FENCED = re.compile(r"(?s)\s*```(?:json)?(.*)```\s*")
_INTENT = re.compile(rb'"intent"\s*:\s*"((?:[^"\\]|\\.)*)"')


class CutOff(UnusableAnswer):
    """The model ran out of tokens."""

    was_thinking = False


class OffSchema(UnusableAnswer):
    """The model ended of its own accord, with what the schema does not allow."""


def usage_of(completion: Json) -> Usage:
    def count(*path: str) -> int | None:
        value = _at(completion, "usage", *path)
        return value if type(value) is int and value >= 0 else None

    cached = count("prompt_tokens_details", "cached_tokens")
    return Usage(count("prompt_tokens"), count("completion_tokens"), cached_tokens=cached)


def read_completion(completion: Json, text: str, labels: Labels, language: str) -> Prediction:
    usage, choice = usage_of(completion), _at(completion, "choices", 0)
    content = _content(completion, usage)
    # Some servers leave the thinking in, and its opening tag may have been part of the prompt.
    answer = _parsed(content) or _parsed(content.partition(_END_OF_THINKING)[2])
    if fault := _fault(answer, labels):
        raise OffSchema(f"The answer {fault}: {excerpt(content if answer is None else answer)}", usage)
    intent = (answer["intent"] or None) if labels.intents else None
    mentions = answer["entities"] if labels.entities else ()
    invented_intent = intent is not None and intent not in labels.intents
    unlisted = [mention["name"] for mention in mentions if mention["name"] not in labels.entities]
    refuse_secrets([intent, *unlisted] if invented_intent else unlisted)
    entities = _entities(mentions, text, labels, language)
    warnings = {INVENTED_NAME: invented_intent or unlisted, INVENTED: any(e.invented for e in entities)}
    return Prediction(
        text,
        intent,
        _confidence(_at(choice, "logprobs", "content"), intent) if intent else None,
        entities,
        warnings=tuple(warning for warning, applies in warnings.items() if applies),
        usage=usage,
        invented_intent=invented_intent,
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
    if isinstance(content, list):
        parts = (_at(part, "text") for part in content if _at(part, "type") in ("text", "output_text", None))
        content = "".join(part for part in parts if isinstance(part, str))
    content = content if isinstance(content, str) else ""
    if ending == "length":
        error = CutOff(f"The answer was cut off at the limit of tokens: {excerpt(content)}", usage)
        error.was_thinking = _shows_thinking(completion, content)
        raise error
    return content


def _shows_thinking(completion: Json, content: str) -> bool:
    """As against an answer that goes round in circles, for which more tokens would only cost more."""
    message = _at(completion, "choices", 0, "message")
    counted = _at(completion, "usage", "completion_tokens_details", "reasoning_tokens")
    is_apart = counted or message.get("reasoning") or message.get("reasoning_content")
    return bool(is_apart) or not content.lstrip().startswith(("{", "```"))


def _parsed(content: str) -> Json:
    fenced = _FENCED.fullmatch(content)
    with suppress(EngineError):
        return parsed_json((fenced[1] if fenced else content).encode(errors="replace"))
    return None


def _fault(answer: Json, labels: Labels) -> str | None:
    """A further field does no harm, and a name that is not listed is a wrong answer, not a missing one."""
    if not isinstance(answer, dict):
        return "is not a JSON object"
    if labels.intents and not isinstance(answer.get("intent", []), str | None):
        return "names no intent"
    if not labels.entities:
        return None
    if not isinstance(mentions := answer.get("entities"), list):
        return "has no list of entities"
    if not all(isinstance(_at(mention, part), str) for mention in mentions for part in ("name", "text")):
        return "has an entity without a name and a text"
    return None


def _entities(mentions: Sequence[Json], text: str, labels: Labels, language: str) -> tuple[Entity, ...]:
    """The model names no place, so an entity has offsets only where they are beyond doubt."""
    locator, entities = Locator(text, text, language), list[Entity]()
    quoted = Counter((mention["name"], mention["text"].strip()) for mention in mentions)
    for (name, words), times in quoted.items():
        kind = labels.entities.get(name) or Annotation(name)
        chain = kind.chain or kind.name
        found = locator.expected(Annotation(chain, literal=words), words) if words else []
        spans = [_as_quoted(span, words, text) for span in found]
        if not spans:
            refuse_secrets([words])
            value = f"“{words}” (invented)"
            entities.append(Entity(chain, "", value, role=kind.role, group=kind.group, invented=True))
            continue
        exact = [span for span in spans if text[slice(*span)] == words]
        # Words that are quoted more often than they are written so must also mean the other spellings.
        if sum(count for (_, other), count in quoted.items() if other == words) <= len(exact):
            spans = exact
        for span in spans[:times]:
            literal = text[slice(*span)]
            value = labels.values.value_of(chain, literal, phrase_of(literal, language).split(" "))
            start, end = span if len(spans) <= times else (None, None)
            entities.append(Entity(chain, literal, value, start, end, role=kind.role, group=kind.group))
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
