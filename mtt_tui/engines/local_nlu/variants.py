"""More examples for a tagger that has few: the same sentences with other entity words in them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from mtt_tui.engines.local_nlu.date_rules import DATE, TIME
from mtt_tui.engines.local_nlu.sentences import Reader
from mtt_tui.engines.local_nlu.tagger import Mention, TaggedSample

_ENOUGH_EXAMPLES = 1500
_MOST_VARIANTS = 8
_CALENDAR_PHRASES = {
    DATE: (
        "today", "tomorrow", "the day after tomorrow", "sunday", "next tuesday", "this saturday", "next week",
        "in 3 days", "2 weeks from now", "march 3rd", "june 12", "the 9th of april", "17 october",
        "november 22nd 2030", "the 15th", "wednesday february 6th",
    ),
    TIME: ("7 am", "4 pm", "6:45 pm", "11 15 am", "9 o'clock", "noon", "half past 8", "in 20 minutes"),
}  # fmt: skip


class Variants:
    """Swaps a mention for a listed phrase or a date, where the sample's own words are one."""

    def __init__(self, reader: Reader, anchors: Mapping[str, Sequence[str]], examples: int) -> None:
        self._reader = reader
        self._anchors = anchors
        self._count = min(_MOST_VARIANTS, _ENOUGH_EXAMPLES // max(examples, 1))
        self._random = Random(0)
        self._phrases = defaultdict(
            list, {name: list(phrases) for name, phrases in _CALENDAR_PHRASES.items()}
        )
        for name, phrase in reader.listed.entries:
            self._phrases[name].append(phrase)

    def of(self, example: TaggedSample) -> Iterator[TaggedSample]:
        choices = {mention: self._choices(example, mention) for mention in sorted(example.mentions)}
        for _ in range(self._count if any(choices.values()) else 0):
            yield self._swapped(example, choices)

    def _choices(self, example: TaggedSample, mention: Mention) -> Sequence[str]:
        names = self._anchors.get(mention.slot.chain, ())
        marks = (mark for mark in example.sentence.marks if mark[:2] == mention[:2] and mark.name in names)
        return next((self._phrases[mark.name] for mark in marks), ())

    def _swapped(self, example: TaggedSample, choices: Mapping[Mention, Sequence[str]]) -> TaggedSample:
        original = example.sentence.words
        words: list[str] = []
        mentions = []
        copied = 0
        for (start, end, slot), phrases in choices.items():
            words += original[copied:start]
            inserted = self._random.choice(phrases).split(" ") if phrases else original[start:end]
            mentions.append(Mention(len(words), len(words) + len(inserted), slot))
            words += inserted
            copied = end
        words += original[copied:]
        return TaggedSample(self._reader.read_words(words), example.intent, mentions)
