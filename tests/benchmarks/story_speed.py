"""The ferry stories: `mtt test core` against a running server, beside `rasa test core`.

    python -m tests.benchmarks.story_speed WORK_FOLDER --rasa RASA_3

The server's start-up and its first answers are not counted; `rasa test core` loads the model every time.
Both commands are timed whole, with their reports and pictures.
"""

import argparse
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.story_bots import FERRY_STORIES, mtt, rasa, trained
from tests.engines.rasa.fixtures import serving


def seconds(command, *arguments):
    start = time.perf_counter()
    command(*arguments)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="where the model is trained and kept")
    parser.add_argument("--rasa", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    executable, work = args.rasa.absolute(), args.work.absolute()
    archive, project = trained("ferry", executable, work), work / "ferry"
    test = ["test", "core", "-s", project / FERRY_STORIES, "--out", work / "timed_results"]
    ours, theirs = [], []
    with serving(executable, archive) as url:
        mtt(work, *test, "--url", url)
        for _ in range(args.repeats):
            ours.append(seconds(mtt, work, *test, "--url", url))
            theirs.append(seconds(rasa, executable, project, *test))
    print(f"mtt test core   {median(ours):6.1f} s   (the server's start-up is not counted)")
    print(f"rasa test core  {median(theirs):6.1f} s")
    print(f"ratio           {median(ours) / median(theirs):6.2f}")


if __name__ == "__main__":
    main()
