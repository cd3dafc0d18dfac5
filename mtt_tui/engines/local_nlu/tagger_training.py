"""Fits the entity tagger."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from mtt_tui.engines.local_nlu import crf_process
from mtt_tui.engines.local_nlu.phrases import Gazetteer
from mtt_tui.engines.local_nlu.tagger import Example, Slot, Tagger, is_whole_crf
from mtt_tui.engines.local_nlu.tagger_features import word_features
from mtt_tui.engines.local_nlu.values import lineage
from mtt_tui.model.errors import EngineUnusable

_FOLDS = 5
_ENOUGH_UPDATES = 20_000
_MOST_PASSES = 50


def train_tagger(
    examples: Sequence[Example], is_a: Mapping[str, str], passes: int, report: Callable[[float], None]
) -> Tagger:
    slots = list(dict.fromkeys(mention.slot for example in examples for mention in example.mentions))
    kinds = {slot: lineage(slot.chain, is_a)[-1] for slot in slots}
    if not slots:
        return Tagger(b"", slots, Gazetteer(()))
    passes = max(passes, min(_MOST_PASSES, _ENOUGH_UPDATES // len(examples)))
    crf = _fit(_sequences(examples, kinds), passes, report)
    return Tagger(crf, slots, _annotated_phrases(examples, kinds))


def _annotated_phrases(examples: Iterable[Example], kinds: Mapping[Slot, str]) -> Gazetteer:
    return Gazetteer(
        (kinds[slot], " ".join(example.sentence.words[start:end]))
        for example in examples
        for start, end, slot in example.mentions
    )


def _sequences(examples: Sequence[Example], kinds: Mapping[Slot, str]) -> Iterator[object]:
    """Each example's features and tags.

    An example sees only the phrases that other folds annotate. Its own would always be there, and the
    tagger would learn to find nothing else.
    """
    numbers = {slot: number for number, slot in enumerate(kinds)}
    folds: dict[tuple[str, ...], int] = {}
    for example in examples:
        folds.setdefault(example.sentence.words, len(folds) % _FOLDS)
    others = [
        _annotated_phrases((example for example in examples if folds[example.sentence.words] != fold), kinds)
        for fold in range(_FOLDS)
    ]
    for sentence, intent, mentions in examples:
        tags = ["O"] * len(sentence.words)
        for start, end, slot in mentions:
            tags[start:end] = [f"B{numbers[slot]}", *[f"I{numbers[slot]}"] * (end - start - 1)]
        yield word_features(sentence, intent, others[folds[sentence.words]].find(sentence.words)), tags


def _fit(sequences: Iterable[object], passes: int, report: Callable[[float], None]) -> bytes:
    with tempfile.TemporaryDirectory(prefix="mtt-") as folder:
        data, model, errors = (Path(folder, name) for name in ("sequences", "model", "errors"))
        with data.open("w", encoding="ascii") as file:
            file.writelines(f"{json.dumps(sequence)}\n" for sequence in sequences)
        command = [sys.executable, "-P", crf_process.__file__, str(data), str(model), str(passes)]
        with (
            errors.open("wb") as stderr,
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr
            ) as child,
        ):
            try:
                for done, _ in enumerate(child.stdout or (), 1):
                    report(done / passes)
            except BaseException:
                child.kill()
                raise
        crf = model.read_bytes() if child.returncode == 0 and model.exists() else b""
        if not is_whole_crf(crf):
            cause = (
                errors.read_text(errors="replace").strip().rpartition("\n")[2] or f"status {child.returncode}"
            )
            raise EngineUnusable(
                f"training the entity tagger failed ({cause}). Check that there is memory free, "
                f"and disk space in {Path(folder).parent}."
            )
        return crf
