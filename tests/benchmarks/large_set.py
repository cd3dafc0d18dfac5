"""A truth file of any size, made from HWU64's test sentences."""

from dataclasses import replace
from itertools import cycle, islice

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.table.tsv import format_truth
from tests.paths import SHARED_DATA

TRAINING = SHARED_DATA / "benchmarks/hwu64/train.yml"


def write_large_truth(path, rows):
    """Each pass over the sentences adds another made-up word, so that no cache makes repeats cheap."""
    sentences = load_dataset(SHARED_DATA / "benchmarks/hwu64/test.yml").cases
    # A stride that is coprime to their number mixes the intents, which the file keeps together.
    mixed = [sentences[index * 37 % len(sentences)] for index in range(len(sentences))]
    cases = (
        replace(case, text=f"{_word(number // len(mixed))} {case.text}".strip(), speaker=f"s{number % 40}")
        for number, case in enumerate(islice(cycle(mixed), rows))
    )
    path.write_text(format_truth(list(cases)))
    return path


def _word(number):
    return "h" + "".join("mnrlwhjvzx"[int(digit)] for digit in str(number)) if number else ""
