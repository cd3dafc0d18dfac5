"""`python -m tests.compatibility.make FOLDER`: stores one of everything that mtt writes.

Run it when a format's number goes up, into a new folder. The old folders are never made again.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from mtt_tui.cli.demo import copy_sample
from mtt_tui.config.options import RunOptions
from mtt_tui.config.remembered import remember
from mtt_tui.fixes.remedies import add_as_samples
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.model.modes import Mode
from mtt_tui.runs.scored import ScoredRun

TRUTH_LINES = (1, 2, 3, 11, 12, 15, 24, 28, 38)
"""Of the sample's truth: the header, passes, and failures of several kinds."""
REPORTS = ("junit.xml", "log.txt", "out.json", "overview.json", "report.html", "run.lock", "summary.md")
NEUTRAL_FOLDER = "/project"


def mtt(command):
    done = subprocess.run([sys.executable, "-m", "mtt_tui", *command.split()], capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def make_speech_run():
    truth = Path("flights/truth.tsv")
    lines = truth.read_text().splitlines(keepends=True)
    truth.write_text("".join(lines[number - 1] for number in TRUTH_LINES))
    mtt(f"run {truth} --mode asr+nlu --out first")
    editor = RunWorkspace(ScoredRun.load(Path("first")))
    editor.mark_known([3], "Lisbon is not in the list")
    editor.save(editor.plan_save())
    mtt(f"run {truth} --mode asr+nlu --out kept/speech-run")
    editor = RunWorkspace(ScoredRun.load(Path("kept/speech-run")))
    editor.accept_intent(6)
    editor.accept_all(4)
    editor.undo()
    editor.mark_known([5], "a question, not a request")
    editor.add_rule(r"s/\bcolour\b/color/ig;")
    remember(RunOptions(truth=truth, mode=Mode.ASR_NLU))
    for source in (truth, Path("flights/truth.known.tsv"), Path("state/recent.json")):
        shutil.copy(source, "kept")


def make_bot_files():
    with chdir("bikeshop"):
        shutil.copy(mtt("train nlu").strip(), "../kept/nlu.mtt-model")
        shutil.copy(mtt("train core").strip(), "../kept/bot.mtt-dialogue")
        shutil.copy("tests/test_stories.yml", "../kept")
        shutil.copy("data/nlu.yml", "../kept")
        mtt("run tests/test_stories.yml --out ../kept/story-run")
        folds = json.loads(mtt("test nlu -u data --cross-validation -f 2 --no-plot --json"))
        shutil.copytree(Path(folds["run"]).parent, "../kept/cross-validation")


def make_probed_run():
    with chdir("bikeshop"):
        mtt("data split nlu --training-fraction 0.7 --out split")
        shutil.copy("split/training_data.yml", "../kept/train.yml")
        shutil.copy("split/test_data.yml", "../kept/test.yml")
    with chdir("kept"):
        mtt("run test.yml --train train.yml --explain --perturb --repeat 2 --out probed-run")
        workspace = RunWorkspace(run := ScoredRun.load(Path("probed-run")))
        failed = [position for position, verdict in enumerate(run.verdicts) if verdict.intent_right is False]
        workspace.teach(add_as_samples(run, failed[:1]))
        workspace.save(workspace.plan_save())
        workspace.teach(add_as_samples(run, failed[1:2]))
        workspace.accept_intent(failed[2])
        Path("../log.txt").write_text("hello there\ni want to rent a bike\n")
        mtt("draft ../log.txt -o draft.tsv --train train.yml")
        shutil.rmtree(".mtt", ignore_errors=True)


def keep_only_stored_files(kept, scratch):
    """Drops the reports, which can be written again, and the name of the folder that it was all made in."""
    for path in sorted(path for path in kept.rglob("*") if path.is_file()):
        if path.name == "run.db":
            with closing(sqlite3.connect(path, isolation_level=None)) as database:
                for table in ("meta", "cases", "answers"):
                    database.execute(
                        f"UPDATE {table} SET data = replace(data, ?, ?)", (scratch, NEUTRAL_FOLDER)
                    )
                database.execute("VACUUM")
        elif path.match("results*.tsv") or path.name in REPORTS:
            path.unlink()
        elif path.suffix in (".json", ".jsonl"):
            path.write_text(path.read_text().replace(scratch, NEUTRAL_FOLDER))


def main(folder):
    with tempfile.TemporaryDirectory() as name, chdir(name):
        scratch = copy_sample(Path.cwd())
        os.environ["MTT_STATE"] = str(scratch / "state")
        make_speech_run()
        make_bot_files()
        make_probed_run()
        keep_only_stored_files(scratch / "kept", str(scratch))
        shutil.copytree("kept", folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
