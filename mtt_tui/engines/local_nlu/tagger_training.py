"""Fits the entity tagger."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random

from mtt_tui.engines.local_nlu import crf_process
from mtt_tui.engines.local_nlu.amounts import AMOUNT
from mtt_tui.engines.local_nlu.dates import DATE, TIME
from mtt_tui.engines.local_nlu.phrases import Gazetteer
from mtt_tui.engines.local_nlu.sentences import Reader
from mtt_tui.engines.local_nlu.tagger import (
    Mention,
    TaggedSample,
    Tagger,
    TagType,
    is_whole_crf,
    word_features,
)
from mtt_tui.model.annotations import Json
from mtt_tui.model.dataset import lineage
from mtt_tui.model.errors import EngineUnusable

_ENOUGH_EXAMPLES = 1500
_MOST_VARIANTS = 8
_GRAMMAR_PHRASES = {
    DATE: (
        "today", "tomorrow", "the day after tomorrow", "sunday", "next tuesday", "this saturday", "next week",
        "in 3 days", "2 weeks from now", "march 3rd", "june 12", "the 9th of april", "17 october",
        "november 22nd 2030", "the 15th", "wednesday february 6th",
    ),
    TIME: ("7 am", "4 pm", "6:45 pm", "11 15 am", "9 o'clock", "noon", "half past 8", "in 20 minutes"),
    AMOUNT: ("$20", "$1500", "$7.25", "40 dollars", "300 bucks", "9 dollars and 50 cents", "75 cents"),
}  # fmt: skip
Report = Callable[[float], None]

_FOLDS = 5
# L-BFGS generalises far better from few samples. On many it is no better, and ten times slower.
_THOROUGH = {"algorithm": "lbfgs", "params": {"max_iterations": 60, "c2": 0.005}}
_QUICK = {"algorithm": "pa", "params": {"max_iterations": 10}}
_THOROUGH_BUDGET = 100_000_000
"""In words times tags squared, which is what a pass costs."""


class Variants:
    """Swaps a mention for a listed phrase or a date, where the sample's own words are one."""

    def __init__(self, reader: Reader, anchors: Mapping[str, Sequence[str]], examples: int) -> None:
        self._reader = reader
        self._anchors = anchors
        self._count = min(_MOST_VARIANTS, _ENOUGH_EXAMPLES // max(examples, 1))
        self._random = Random(0)
        self._phrases = defaultdict(list, {name: list(phrases) for name, phrases in _GRAMMAR_PHRASES.items()})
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


@contextmanager
def tagger_in_training(
    examples: Sequence[TaggedSample], variants: Variants, is_a: Mapping[str, str]
) -> Iterator[Callable[[Report], Tagger]]:
    """Starts it in another process, and gives a function that waits for it. Leaving early stops it."""
    slots = list(dict.fromkeys(mention.slot for example in examples for mention in example.mentions))
    if not slots:
        yield lambda report: Tagger(b"", slots, Gazetteer(()))
        return
    kinds = {slot: lineage(slot.chain, is_a)[-1] for slot in slots}
    families = [(example, *variants.of(example)) for example in examples]
    words = sum(len(example.sentence.words) for family in families for example in family)
    method = _THOROUGH if words * max(2 * len(slots), 50) ** 2 <= _THOROUGH_BUDGET else _QUICK
    with _fitting(_sequences(families, kinds), method) as await_crf:
        yield lambda report: Tagger(await_crf(report), slots, _annotated_phrases(examples, kinds))


def _annotated_phrases(examples: Iterable[TaggedSample], kinds: Mapping[TagType, str]) -> Gazetteer:
    return Gazetteer(
        (kinds[slot], " ".join(example.sentence.words[start:end]))
        for example in examples
        for start, end, slot in example.mentions
    )


def _sequences(families: Sequence[Sequence[TaggedSample]], kinds: Mapping[TagType, str]) -> Iterator[Json]:
    """The features and tags of each family, which is a sample followed by its variants.

    A family sees only the phrases that other folds annotate. Its own would always be there, and the
    tagger would learn to find nothing else.
    """
    numbers = {slot: number for number, slot in enumerate(kinds)}
    samples = [family[0] for family in families]
    distinct = dict.fromkeys(sample.sentence.words for sample in samples)
    folds = {words: index % _FOLDS for index, words in enumerate(distinct)}
    others = [
        _annotated_phrases((sample for sample in samples if folds[sample.sentence.words] != fold), kinds)
        for fold in range(_FOLDS)
    ]
    for family in families:
        seen = others[folds[family[0].sentence.words]]
        for sentence, intent, mentions in family:
            tags = ["O"] * len(sentence.words)
            for start, end, slot in mentions:
                tags[start:end] = [f"B{numbers[slot]}", *[f"I{numbers[slot]}"] * (end - start - 1)]
            yield word_features(sentence, intent, seen.find(sentence.words)), tags


@contextmanager
def _fitting(sequences: Iterable[Json], method: Json) -> Iterator[Callable[[Report], bytes]]:
    with tempfile.TemporaryDirectory(prefix="mtt-") as folder:
        data, model, errors = (Path(folder, name) for name in ("sequences", "model", "errors"))
        with data.open("w", encoding="ascii") as file:
            file.writelines(f"{json.dumps(sequence)}\n" for sequence in sequences)
        command = [sys.executable, "-P", crf_process.__file__, str(data), str(model), json.dumps(method)]
        with (
            errors.open("wb") as stderr,
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr
            ) as child,
        ):

            def await_crf(report: Report) -> bytes:
                for done, _ in enumerate(child.stdout or (), 1):
                    report(done / method["params"]["max_iterations"])
                return _written_crf(child.wait(), model, errors)

            try:
                yield await_crf
            finally:
                child.kill()


def _written_crf(status: int, model: Path, errors: Path) -> bytes:
    crf = model.read_bytes() if status == 0 and model.exists() else b""
    if not is_whole_crf(crf):
        cause = errors.read_text(errors="replace").strip().rpartition("\n")[2] or f"status {status}"
        raise EngineUnusable(
            f"training the entity tagger failed ({cause}). Check that there is memory free, "
            f"and disk space in {model.parent.parent}."
        )
    return crf
