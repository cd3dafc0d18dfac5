"""Whether root causes are found, and none invented: python -m tests.benchmarks.planted_causes"""

import sys
from collections import Counter
from itertools import product

import mtt_tui as mtt
from tests.benchmarks.targets import Figure, in_scratch_folder, report
from tests.diagnosis.root_causes import planted

CASES, SEEDS, NOISE = 400, range(5), 0.03


def explained(engine, trained):
    training = {"train": planted.write_training()} if trained else {}
    return mtt.run("truth.tsv", nlu_engine=engine, explain=True, **training).summary["explanation"]


def mechanisms():
    for trained in (True, False):
        right, named, there = Counter(), Counter(), Counter()
        for seed in SEEDS:
            truth = planted.write_truth(CASES, seed)
            found = planted.lines_by_kind(explained(planted.with_noise(NOISE, seed), trained))
            for kind, lines in truth.items():
                right[kind] += len(lines & found.get(kind, set()))
                named[kind] += len(found.get(kind, ()))
                there[kind] += len(lines)
        for kind in sorted(there):
            about = kind + ", untrained" * (not trained)
            yield Figure(f"{about}: precision", 100 * right[kind] / named[kind], unit="%", least=90)
            yield Figure(f"{about}: recall", 100 * right[kind] / there[kind], unit="%", least=80)


def question_mark():
    right = named = there = 0
    for seed, bot in product(SEEDS, (planted.tripped_by_questions, planted.tripped_by_plain_questions)):
        lines = planted.write_questions(CASES, seed)
        found = planted.lines_by_kind(explained(bot, True)).get("surface_form", set())
        right, named, there = right + len(lines & found), named + len(found), there + len(lines)
    yield Figure("a final ?: precision", 100 * right / (named or 1), unit="%", least=90)
    yield Figure("a final ?: recall", 100 * right / there, unit="%", least=80)


def at_random():
    for share, trained in product((0.1, 0.3, 0.5), (True, False)):
        invented = failures = 0
        for seed in SEEDS:
            planted.write_truth(CASES, seed)
            explanation = explained(planted.erring(share, seed), trained)
            invented += sum(each["count"] for each in explanation["root_causes"] if each["kind"] != "fragile")
            failures += explanation["failures"]
        about = f"{share:.0%} random errors" + ", untrained" * (not trained)
        yield Figure(f"{about}: invented", 100 * invented / failures, unit="%", most=10)


if __name__ == "__main__":
    sys.exit(report(in_scratch_folder([mechanisms, question_mark, at_random])))
