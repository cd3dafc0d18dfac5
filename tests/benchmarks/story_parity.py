"""Does mtt predict the actions, and fail the stories, that Rasa's own evaluator does with the same model?

python -m tests.benchmarks.story_parity WORK_FOLDER --rasa RASA_3 --rasa-1 RASA_1_10 [--bots ferry ...]
"""

import argparse
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import httpx

from mtt_tui.formats.rasa.project import find_test_stories
from mtt_tui.model.outcomes import Status
from mtt_tui.runs.scored import ScoredRun
from tests.benchmarks.story_bots import FERRY_STORIES, mtt, rasa, trained
from tests.engines.rasa.fixtures import serving

BOTS = ("ferry", "helpdesk-3x", "financial-3x", "helpdesk-1x")


def prediction(expected, predicted, policy, confidence):
    return expected, predicted, policy, round(confidence or 0, 5)


def rasa_predictions(url, stories, e2e):
    """One flat list, in which Rasa leaves out any story that it takes for a duplicate."""
    address, _, token = url.partition("?")
    target = f"{address}/model/test/stories?{token}&e2e={str(e2e).lower()}"
    headers = {} if stories.suffix == ".md" else {"Content-Type": "application/x-yaml"}
    reply = httpx.post(target, content=stories.read_bytes(), headers=headers, timeout=1800, trust_env=False)
    assert reply.is_success, reply.text
    return [
        prediction(a["action"], a["predicted"], a["policy"], a["confidence"]) for a in reply.json()["actions"]
    ]


def predictions_by_story(run):
    for case, answers in zip(run.cases, run.answers, strict=True):
        chosen = [(case.story.steps[s.index].name, s.choice) for s in answers.action.steps if s.choice]
        yield case.text, [prediction(name, c.action, c.policy, c.confidence) for name, c in chosen]


def compare_predictions(run, theirs):
    """Strikes each of mtt's stories, whole and in order, from Rasa's list. The longest go first."""
    left, unmatched = list(theirs), []
    for name, ours in sorted(predictions_by_story(run), key=lambda story: -len(story[1])):
        start = next((i for i in range(len(left)) if left[i : i + len(ours)] == ours), None)
        if start is None:
            unmatched.append(f"{name} ({len(ours)})")
        else:
            left[start : start + len(ours)] = [None] * len(ours)
    print(
        f"  {left.count(None)} of Rasa's {len(theirs)} predictions are identical, in {len(run.cases)} paths"
    )
    if unmatched:
        print(f"  not in Rasa's list: {'; '.join(unmatched)}")


def compare_failures(run, executable, project, e2e):
    command = ["test"] if e2e else ["test", "core", "-s", FERRY_STORIES]
    rasa(executable, project, *command, "--no-plot", "--out", "../rasa_results")
    failed = (project.parent / "rasa_results/failed_test_stories.yml").read_text()
    theirs = Counter(re.findall(r"^- story: (.*) \(\S+\)$", failed, re.MULTILINE))
    ours = Counter(c.text for c, v in zip(run.cases, run.verdicts, strict=True) if v.status is Status.FAILED)
    reports = [project.parent / folder / "story_report.json" for folder in ("rasa_results", f"results_{e2e}")]
    passing = [json.loads(path.read_text())["conversation_accuracy"]["correct"] for path in reports]
    print(f"  correct in story_report.json: Rasa {passing[0]}, mtt {passing[1]}")
    print(f"  `rasa {' '.join(command)}` fails {theirs.total()} stories, mtt {ours.total()}")
    print(f"  only Rasa: {list(theirs - ours)}; only mtt: {list(ours - theirs)}")


def compare(name, executable, work):
    archive, project = trained(name, executable, work), work / name
    stories, runs = find_test_stories(project), {}
    with serving(executable, archive) as url:
        # Rasa 1 reads end-to-end stories in end-to-end mode only.
        for e2e in (True,) if name.endswith("1x") else (False, True):
            flags = ["-s", stories, "--url", url, "--no-plot", *(["--e2e"] if e2e else [])]
            summary = mtt(work, "test", "core", *flags, "--out", f"results_{e2e}")
            runs[e2e] = ScoredRun.load(work / summary["run"])
            print(f"{name}, {'end to end' if e2e else 'dialogue only'}: {summary['engines']['nlu']}")
            compare_predictions(runs[e2e], rasa_predictions(url, stories, e2e))
    if name == "ferry":
        for e2e, run in runs.items():
            shutil.rmtree(project / ".rasa", ignore_errors=True)
            compare_failures(run, executable, project, e2e)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="where the models are trained and kept")
    parser.add_argument("--rasa", type=Path, required=True)
    parser.add_argument("--rasa-1", type=Path, required=True)
    parser.add_argument("--bots", nargs="+", choices=BOTS, default=BOTS)
    args = parser.parse_args()
    for name in args.bots:
        compare(name, (args.rasa_1 if name.endswith("1x") else args.rasa).absolute(), args.work.absolute())


if __name__ == "__main__":
    main()
