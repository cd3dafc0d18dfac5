"""Finds entity mentions with a conditional random field."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import pycrfsuite

from mtt_tui.engines.local_nlu.phrases import Candidate, Gazetteer
from mtt_tui.engines.local_nlu.sentences import Sentence

if TYPE_CHECKING:
    from mtt_tui.engines.local_nlu.viterbi import BatchTagger

_MANY = 100


class TagType(NamedTuple):
    """What the tagger tells apart."""

    chain: str
    role: str | None
    group: str | None


class Mention(NamedTuple):
    """The words from `start` up to `end` fill `slot`."""

    start: int
    end: int
    slot: TagType


class TaggedSample(NamedTuple):
    """A sample in which every word is known to be inside a mention or outside all."""

    sentence: Sentence
    intent: str | None
    mentions: Sequence[Mention]


class Tagger:
    """Its tags are `O`, or `B` (first word) or `I` (further word) followed by an index into `slots`."""

    def __init__(self, crf: bytes, slots: Sequence[TagType], seen: Gazetteer) -> None:
        # CRFsuite reads from these bytes without copying them, so they must outlive it.
        self.crf = crf
        self.slots = slots
        self.seen = seen
        self._lock = threading.Lock()
        self._tagger = pycrfsuite.Tagger()
        if slots:
            self._tagger.open_inmemory(crf)

    def mentions(self, sentence: Sentence, intent: str | None) -> list[Mention]:
        if not self.slots or not sentence.words:
            return []
        features = word_features(sentence, intent, self.seen.find(sentence.words))
        with self._lock:
            return self._mentions(self._tagger.tag(features))

    def mentions_in_all(
        self, sentences: Sequence[Sentence], intents: Sequence[str | None]
    ) -> list[list[Mention]]:
        """As `mentions` gives them. Reading the weights pays only for many sentences."""
        if not self.slots or len(sentences) < _MANY or not all(sentence.words for sentence in sentences):
            return list(map(self.mentions, sentences, intents))
        seen = (self.seen.find(sentence.words) for sentence in sentences)
        return list(
            map(self._mentions, self._batch_tagger.tag(list(map(word_features, sentences, intents, seen))))
        )

    @cached_property
    def _batch_tagger(self) -> "BatchTagger":
        from mtt_tui.engines.local_nlu.viterbi import BatchTagger

        return BatchTagger(self.crf)

    def _mentions(self, tags: Sequence[str]) -> list[Mention]:
        mentions: list[Mention] = []
        for index, tag in enumerate(tags):
            if tag == "O":
                continue
            if tag[0] == "I" and index and tags[index - 1][1:] == tag[1:]:
                mentions[-1] = mentions[-1]._replace(end=index + 1)
            else:
                mentions.append(Mention(index, index + 1, self.slots[int(tag[1:])]))
        return mentions


def is_whole_crf(crf: bytes) -> bool:
    """Whether the bytes are a CRFsuite model of the length that its header gives. CRFsuite does not check."""
    return crf[:4] == b"lCRF" and int.from_bytes(crf[4:8], "little") == len(crf)


def word_features(sentence: Sentence, intent: str | None, seen: Iterable[Candidate]) -> list[list[str]]:
    """`seen` marks the phrases that other samples annotate. Case is left out: it does not survive speech."""
    words = [_encodable(word) for word in sentence.words]
    intent = _encodable(intent or "")
    padded = ("<", "<", *words, ">", ">")
    rows = []
    for index, word in enumerate(words):
        far_before, before, _, after, far_after = padded[index : index + 5]
        rows.append(
            [
                *_own_features(word),
                f"-2={far_before}",
                f"-1={before}",
                f"+1={after}",
                f"+2={far_after}",
                f"-1w={before} {word}",
                f"w+1={word} {after}",
                f"i={intent}",
                f"iw={intent} {word}",
                f"i-1={intent} {before}",
            ]
        )
    for source, marks in (("listed", sentence.marks), ("seen", seen)):
        for start, end, name in marks:
            for index in range(start, end):
                place = f"{source}={_encodable(name)} {'B' if index == start else 'I'}"
                # The word before a phrase tells its role: "from" Oslo, "to" Oslo.
                rows[index] += (place, f"{place} {padded[start + 1]}")
    return rows


def _encodable(text: str) -> str:
    """CRFsuite fails on a lone surrogate, which a JSON escape can produce."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


@lru_cache(maxsize=20_000)
def _own_features(word: str) -> tuple[str, ...]:
    shape = "".join(kind for kind, _ in groupby(map(_character_kind, word)))
    size = len(word) if "0" in shape else ""
    return (f"w={word}", f"p3={word[:3]}", f"s3={word[-3:]}", f"s2={word[-2:]}", f"shape={shape}{size}")


def _character_kind(character: str) -> str:
    return "0" if character.isdigit() else "a" if character.isalpha() else character
