"""CPU time to score 100,000 cases made from HWU64: `python -m tests.benchmarks.scoring_speed`."""

import random
import time
from itertools import cycle, islice

import jiwer

from mtt_tui.config.spec import ScoringOptions
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.answers import Answers, Entity, Mode, Prediction
from mtt_tui.scoring.align import word_errors
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.tally import Tally
from mtt_tui.text.normalise import normalise
from tests.paths import SHARED_DATA

SIZE = 100_000
ERROR_RATE = 0.15


def timed(name, work):
    start = time.process_time()
    result = work()
    print(f"{name:<42}{time.process_time() - start:6.2f} CPU s")
    return result


def misheard(text, vocabulary, chance):
    words = []
    for word in text.split():
        other = chance.choice(vocabulary)
        words += chance.choice([[], [other], [word, other]]) if chance.random() < ERROR_RATE else [word]
    return " ".join(words)


def answered(case, chance):
    entities = [
        Entity(
            "other" if chance.random() < ERROR_RATE else each.name, each.literal, None, each.start, each.end
        )
        for each in case.entities
    ]
    return Answers(nlu=Prediction(case.text, case.intent, 0.9, tuple(entities)))


def tallied(cases, answers):
    rules, tally = Rules(ScoringOptions(), Mode.NLU, cases), Tally()
    for case, answer in zip(cases, answers, strict=True):
        tally.add(case, judge(case, answer, rules))
    return tally.summary()


def pooled_rate(said, heard, strict):
    rules = Rules(ScoringOptions(strict=strict), Mode.ASR)
    errors = [word_errors(one, other, rules) for one, other in zip(said, heard, strict=True)]
    return sum(each.total for each in errors) / sum(each.length for each in errors)


def main():
    chance = random.Random(0)
    cases = list(islice(cycle(load_dataset(SHARED_DATA / "benchmarks/hwu64/train.yml").cases), SIZE))
    answers = [answered(case, chance) for case in cases]
    timed("judge and tally", lambda: tallied(cases, answers))
    said = timed("normalise", lambda: [normalise(case.text) for case in cases])
    vocabulary = sorted({word for text in said for word in text.split()})
    heard = [normalise(misheard(text, vocabulary, chance)) for text in said]
    rates = [
        timed("word errors, normalising both sides", lambda: pooled_rate(said, heard, strict=False)),
        timed("word errors, alignment alone", lambda: pooled_rate(said, heard, strict=True)),
        timed("jiwer", lambda: jiwer.wer(said, heard)),
    ]
    print("WER", *(f"{rate:.6f}" for rate in rates))


if __name__ == "__main__":
    main()
