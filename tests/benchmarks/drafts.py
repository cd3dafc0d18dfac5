"""Topics, estimates and comparisons on logs: python -m tests.benchmarks.drafts [PART ...]

The logs' true labels stand in for the person. Exits 1 on a missed target.
"""

import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.diagnosis.traffic import Comparison, Estimate, random_order
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml
from mtt_tui.model.cases import CONFIRMED
from mtt_tui.model.drafts import AGAINST, ANSWER, DRAW, REPEATS, repeats_of
from mtt_tui.workflows.review import OpenDraft
from tests.benchmarks.app_speed import MTT, Keyboard, on_terminal
from tests.benchmarks.large_set import TRAINING, write_large_truth
from tests.benchmarks.targets import Figure, measure
from tests.paths import SHARED_DATA

SETS = ("hwu64", "banking77")
LINES, HIDDEN, SEEDS, REVIEWS = 3000, 8, range(5), 1000


@cache
def cases_of(name, part):
    cases = load_dataset(SHARED_DATA / f"benchmarks/{name}/{part}.yml").cases
    return [replace(case, text=" ".join(case.text.split()), entities=()) for case in cases]


def write_log(name, seed, hidden=HIDDEN):
    """The test set, filled up with samples that then leave the training data."""
    chance, train = random.Random(seed), cases_of(name, "train")
    every = [*chance.sample(test := cases_of(name, "test"), len(test)), *chance.sample(train, len(train))]
    lacking = set(chance.sample(sorted({case.intent for case in train}), hidden))
    samples = [case for case in every[max(LINES, len(test)) :] if case.intent not in lacking]
    Path("log.txt").write_text("".join(f"{case.text}\n" for case in every[:LINES]))
    Path("train.yml").write_text(format_rasa_yaml(samples))
    return {case.text: case.intent for case in every[:LINES]}, lacking, samples


def draft(log, *flags, out="draft.tsv"):
    """Its JSON, and what the process used."""
    command = [*MTT, "draft", log, "-o", out, "--force", "--json", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        return json.load(process.stdout), os.wait4(process.pid, 0)[2]


def ranked_topics(labels, *flags):
    """Each with the true intents of its lines."""
    found = draft("log.txt", "--train", "train.yml", *flags)[0]["topics"]
    intents = {row.line: labels[row.text] for row in load_dataset(Path("draft.tsv")).rows}
    return [(topic, Counter(intents[line] for line in topic["lines"])) for topic in found]


def topics():
    for name in SETS:
        found, marked = {"no download": [], "MiniLM": []}, {"no download": [], "MiniLM": []}
        for seed in SEEDS:
            labels, lacking, _ = write_log(name, seed)
            for way, purity, flags in (("no download", 0.6, ()), ("MiniLM", 0.8, ("--embeddings",))):
                ranked = ranked_topics(labels, *flags)
                pure = {i for _, own in ranked[:10] for i, n in own.items() if n >= purity * own.total()}
                found[way].append(len(pure & lacking))
                new = (own for topic, own in ranked if topic["new"])
                marked[way] += [sum(own[i] for i in lacking) > own.total() / 2 for own in new]
        for way, least in (("no download", 6), ("MiniLM", 6.5)):
            print(
                f"  {found[way]}; {sum(marked[way])} of {len(marked[way])} new topics are mostly hidden lines"
            )
            yield Figure(f"{name}, {way}", statistics.mean(found[way]), unit="intents", least=least)


def nothing_hidden():
    for name in SETS:
        labels = write_log(name, 0, hidden=0)[0]
        for flags in ((), ("--embeddings",)):
            new = sum(topic["new"] for topic, _ in ranked_topics(labels, *flags))
            yield Figure(f"{name}, none hidden {' '.join(flags)}", new, unit="new")


def labelled(name, share):
    """A draft of the baseline against one that learned this share of its samples, and its true rows."""
    labels, _, samples = write_log(name, 0, hidden=0)
    Path("less.yml").write_text(format_rasa_yaml(samples[: int(len(samples) * share)]))
    subprocess.run(
        [*MTT, "train", "nlu", "-u", "less.yml", "--out", "less", "--fixed-model-name", name, "--force"],
        check=True,
        capture_output=True,
    )
    draft("log.txt", "--train", "train.yml", "--against", next(Path("less").glob(f"{name}*")))
    opened = OpenDraft(RunOptions(truth=Path("draft.tsv")))
    return opened, [replace(row, intent=labels[row.text]).reviewed(CONFIRMED) for row in opened.rows]


def with_cell(row, column, cell):
    return replace(row, columns=tuple((dict(row.columns) | {column: str(cell)}).items()))


def shuffled(rows, review):
    return random_order(
        [with_cell(row, DRAW, f"{review} {at}") for at, row in enumerate(rows)], range(len(rows))
    )


def labels_to_verdict(order, leads):
    """How many lines are labelled when the verdict comes, and the verdict. It is read after each."""
    counts, seen = Counter(), set()
    for at in order:
        counts[leads[at]] += 1
        seen.add(at)
        if leads[at] and (winner := Comparison(counts[1], counts[-1], counts[0], 1).winner):
            return len(seen), winner
    return len(seen), None


def comparisons():
    for name, share in (("hwu64", 0.5), ("banking77", 0.5), ("hwu64", 0.1)):
        opened, rows = labelled(name, share)
        judge, differ = opened.judge, set(opened.differences)
        leads = [judge.is_right(row, ANSWER) - judge.is_right(row, AGAINST) for row in rows]
        orders = [shuffled(rows, review) for review in range(100)]
        own = [labels_to_verdict([at for at in order if at in differ], leads) for order in orders]
        usual = statistics.mean(labels_to_verdict(order, leads)[0] for order in orders)
        print(f"  {len(differ)} differ; a lead of {statistics.mean(leads):.1%}; {Counter(w for _, w in own)}")
        count = statistics.mean(count for count, _ in own)
        yield Figure(f"{name} against {share:.0%} of it", count, usual, "a random sample", "labels", most=0.2)
    for title, rows_of in (("", lambda: rows), (", many repeats", lambda: repeated(rows))):
        # Each line is there twice, once with the engines changed over.
        twice = [rows_of()[at] for at in sorted(differ)[:500]] * 2
        even = [sign * leads[at] for sign in (1, -1) for at in sorted(differ)[:500]]
        verdicts = sum(bool(labels_to_verdict(shuffled(twice, n), even)[1]) for n in range(REVIEWS))
        yield Figure(f"verdicts on equal engines{title}", 100 * verdicts / REVIEWS, unit="%", most=5)


def repeated(rows):
    """As in real logs, a few lines are said very often."""
    return [with_cell(row, REPEATS, max(1, 300 // (at + 1))) for at, row in enumerate(rows)]


def estimates():
    folder = SHARED_DATA / "benchmarks/curekart"
    labels = {" ".join(case.text.split()): case.intent for case in load_dataset(folder / "test.csv").cases}
    Path("log.txt").write_text("".join(f"{text}\n" for text in labels))
    draft("log.txt", "--train", folder / "train.csv")
    opened = OpenDraft(RunOptions(truth=Path("draft.tsv"), reject_intent="NO_NODES_DETECTED"))
    plain = [replace(row, intent=labels[row.text]).reviewed(CONFIRMED) for row in opened.rows]
    for title, rows in (("", plain), (", many repeats", repeated(plain))):
        every = [at for at, row in enumerate(rows) for _ in range(repeats_of(row))]
        truth, orders = Estimate.of(rows, every, opened.judge), [shuffled(rows, n) for n in range(REVIEWS)]
        for count in (20, 50, 200):
            found = [Estimate.of(rows, order[:count], opened.judge) for order in orders]
            covered = min(
                sum(each[part].low <= truth[part].rate <= each[part].high for each in found)
                for part in (1, 2)
            )
            yield Figure(f"covered, {count} labels{title}", 100 * covered / REVIEWS, unit="%", least=95)


async def _key_costs(path):
    from tests.ui.driver import using

    async with using(truth=path, train=TRAINING) as user:
        await user.sees("draft", seconds=300)
        await user.press("d")
        await user.sees("to go", seconds=300)
        keyboard, costs = Keyboard(user.app), {}
        for name, before, keys in (
            ("next topic", (), ["down"]),
            ("open a topic, and go back", (), ["enter", "b"]),
            ("confirm", ("right",), ["enter"]),
            ("confirm in the sample", ("right",), ["enter"]),
        ):
            await user.press(*before)
            await asyncio.sleep(1)
            costs[name] = await keyboard.cpu_per_press(*keys, times=20)
        return costs


def speed():
    costs = {}
    for rows in (1000, 100_000):
        cases = load_dataset(write_large_truth(Path("large.tsv"), rows)).cases
        Path("large.txt").write_text("".join(f"{case.text}\n" for case in cases))
        usage = draft("large.txt", "--train", TRAINING, out=f"{rows}.tsv")[1]
        costs[rows] = asyncio.run(_key_costs(Path(f"{rows}.tsv").absolute()))
    yield Figure("the whole draft of 100,000 lines, CPU", usage.ru_utime + usage.ru_stime)
    yield Figure("its memory", usage.ru_maxrss / 1024, unit="MB", most=1024)
    from mtt_tui.diagnosis.topics import find_topics

    samples, began = load_dataset(TRAINING).cases, time.process_time()
    find_topics([case.text for case in cases], [1] * len(cases), samples)
    yield Figure("its topics, CPU", time.process_time() - began, most=60)
    began = time.perf_counter()
    with on_terminal([*MTT, "draft", "100000.tsv", "--train", TRAINING]) as terminal:
        terminal.wait_for(b"to go")
    yield Figure("opening it", time.perf_counter() - began)
    for name, cost in costs[100_000].items():
        yield Figure(f"{name}, CPU", cost, costs[1000][name], "1,000 lines", most=1.5)


PARTS = {part.__name__: part for part in (topics, nothing_hidden, comparisons, estimates, speed)}

if __name__ == "__main__":
    sys.exit(measure(PARTS, __doc__))
