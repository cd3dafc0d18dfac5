"""Finds entity mentions with a conditional random field."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import pycrfsuite

from mtt_tui.engines.local_nlu.phrases import Gazetteer
from mtt_tui.engines.local_nlu.sentences import Sentence
from mtt_tui.engines.local_nlu.tagger_features import word_features


class Slot(NamedTuple):
    """What the tagger tells apart."""

    chain: str
    role: str | None
    group: str | None


class Mention(NamedTuple):
    """The words from `start` up to `end` fill `slot`."""

    start: int
    end: int
    slot: Slot


class Example(NamedTuple):
    """A sample in which every word is known to be inside a mention or outside all."""

    sentence: Sentence
    intent: str | None
    mentions: Sequence[Mention]


class Tagger:
    """Its tags are `O`, or `B` (first word) or `I` (further word) followed by an index into `slots`."""

    def __init__(self, crf: bytes, slots: Sequence[Slot], seen: Gazetteer) -> None:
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
            tags = self._tagger.tag(features)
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
