"""Training on very many intents: python -m tests.benchmarks.many_intents

HWU64's training samples get one of some made-up words in front, and that word joins the intent's name. So the
same sentences make 64 intents or about 2,000. The test set is changed likewise.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.model.cases import Case
from tests.paths import SHARED_DATA

MOST_GIGABYTES = 1.5


def write(name, parts, path):
    seen, cases = Counter(), []
    for case in load_dataset(SHARED_DATA / "benchmarks/hwu64" / name).cases:
        seen[case.intent] += 1
        part = seen[case.intent] % parts
        word = "bcdfghkl"[part % 8] + "aeiou"[part // 8] + "xo"
        cases.append(Case(f"{word} {case.text}", f"{case.intent}_{word}", ()))
    path.write_text(format_truth(cases))
    return len({case.intent for case in cases})


def main():
    missed = False
    for parts in (1, 32):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            intents = write("train.yml", parts, folder / "train.tsv")
            write("test.yml", parts, folder / "test.tsv")
            command = [sys.executable, "-m", "mtt_tui", "run", "test.tsv", "--train", "train.tsv", "--json"]
            environment = os.environ | {"MTT_CACHE": name}
            with subprocess.Popen(
                command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as child:
                accuracy = json.load(child.stdout)["intent"]["accuracy"]
                usage = os.wait4(child.pid, 0)[2]
        size, seconds = usage.ru_maxrss / 2**20, usage.ru_utime + usage.ru_stime
        print(
            f"{intents:>5,} intents  {size:.2f} GB  {seconds:.0f} s of CPU  accuracy {accuracy:.1%}",
            flush=True,
        )
        missed |= size > MOST_GIGABYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
