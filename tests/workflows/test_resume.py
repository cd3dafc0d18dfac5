import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mtt_tui.runs.lock import is_live
from mtt_tui.runs.store import RunStore

MTT = [sys.executable, "-m", "mtt_tui"]
NAMED = {"$model": "v1"}
"""An engine that names its model is not asked about stored cases to check it."""


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def answered(folder="run"):
    return len(RunStore(Path(folder)).answers()) if Path(folder, "run.db").exists() else 0


@pytest.fixture
def held_at_row_11(bench):
    """The arguments of a 50-row run whose eleventh answer waits for the file `go`."""
    truth = bench.truth(*((f"row {n}", "other") for n in range(1, 51)))
    yield [str(truth), "--nlu-engine", bench.nlu(NAMED | {"row 11": {"wait_for": "go"}}), "--out", "run"]
    Path("go").touch()


def finishes_without_repeating(bench, mtt):
    bench.asked()
    Path("go").touch()
    result = mtt("resume", "run", "--json")
    assert (result.status, result.json["transactions"]["passed"]) == (0, 50)
    assert bench.asked() == [f"row {n}" for n in range(11, 51)]


def test_failures_and_errors_are_rerun_apart(bench, mtt):
    # https://github.com/promptfoo/promptfoo/issues/5755
    truth = bench.truth(("fine", "other"), ("same", "wrong"), ("busy", "other"), ("same", "other", {}, "bob"))
    first = mtt("run", truth, "--nlu-engine", bench.nlu(NAMED | {"busy": {"error": "HTTP 503"}}), "--json")
    assert first.json["transactions"] == {"count": 4, "passed": 2, "failed": 1, "server_failed": 1}
    bench.asked()
    bench.nlu(NAMED | {"same": {"intent": "wrong"}})
    assert mtt("resume", "--failures", "--json").json["transactions"]["passed"] == 3
    assert bench.asked() == ["same"]
    assert mtt("resume", "--errors").status == 0
    assert bench.asked() == ["busy"]
    assert mtt("resume").status == 0
    assert bench.asked() == []
    assert mtt("resume", "--line", "5").status == 1
    assert "No case of this run is on line 9" in mtt("resume", "--line", "9").err


def test_resuming_retries_asr_and_reuses_the_answer_to_the_transcription(bench, mtt):
    truth = bench.truth(("one", "other"), ("two", "other"))
    asr = bench.asr({"1.wav": {"text": "one"}, "2.wav": {"error": "down"}})
    assert (
        mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", bench.nlu(NAMED)).status
        == 3
    )
    bench.asked(), bench.asked("asr")
    bench.asr({"1.wav": {"text": "one"}, "2.wav": {"text": "too"}})
    result = mtt("resume", "--json")
    assert (result.status, result.json["asr_fallbacks"], result.json["word_error_rate"]) == (0, 0, 0.5)
    assert (bench.asked("asr"), bench.asked()) == (["1.wav", "2.wav"], ["too"])


def test_a_changed_model_is_refused_unless_forced(bench, mtt):
    mtt(
        "run", bench.truth(("hi", "other")), "--nlu-engine", bench.nlu({"$model": "v1", "hi": {"error": "x"}})
    )
    bench.nlu({"$model": "v2"})
    refused = mtt("resume")
    assert refused.status == 2 and "v1" in refused.err and "--force" in refused.err
    assert "mixes the answers of two NLU models" in mtt("resume", "--force").out
    assert "mixes the answers" in mtt("open").out


@pytest.mark.slow
@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signalled_run_resumes(bench, mtt, held_at_row_11, cause):
    with subprocess.Popen([*MTT, "run", *held_at_row_11], stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: answered() == 10)
        assert "Another mtt process is writing" in mtt("resume", "run").err
        process.send_signal(cause)
        assert process.wait(20) == -cause
        assert "Traceback" not in process.stderr.read()
    assert Path("run/overview.json").exists() == (cause != signal.SIGKILL)
    finishes_without_repeating(bench, mtt)


@pytest.mark.slow
@pytest.mark.parametrize("shell_prefix", ["", "trap '' HUP;"])
def test_the_app_ends_with_its_terminal_and_the_run_resumes(bench, mtt, held_at_row_11, shell_prefix):
    # https://github.com/Textualize/textual/pull/6690
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    shown = bytearray()

    def shows(text):
        try:
            shown.extend(os.read(ours, 1 << 16))
        except BlockingIOError:
            return text in shown

    command = ["sh", "-c", f'{shell_prefix} exec "$@"', "sh", *MTT, *held_at_row_11]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "23"}
    app = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    try:
        os.close(theirs)
        wait_until(lambda: shows(b"50 cases"))
        os.write(ours, b"r")
        wait_until(lambda: shows(b"10/50"))
        os.close(ours)
        assert app.wait(30) == 128 + signal.SIGHUP
    finally:
        app.kill()
    wait_until(lambda: not is_live(Path("run")))
    finishes_without_repeating(bench, mtt)


@pytest.mark.slow
def test_sigterm_leaves_the_terminal_sane(tmux, bench, mtt, held_at_row_11):
    tmux.start(*held_at_row_11, before="""sh -c 'echo $$ > pid; exec "$@"' sh""")
    tmux.sees("50 cases")
    tmux.press("r")
    tmux.sees("10/50")
    os.kill(int(Path("pid").read_text()), signal.SIGTERM)
    assert "mtt resume run" in tmux.sees("status=143")
    assert tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}").strip() == "00"
    finishes_without_repeating(bench, mtt)


def test_a_detached_run_goes_on_alone(mtt, held_at_row_11):
    started = subprocess.run([*MTT, "run", *held_at_row_11, "--detach"], capture_output=True, text=True)
    assert (started.returncode, started.stdout.strip()) == (0, str(Path("run").absolute()))
    wait_until(lambda: answered() == 10)
    assert "40 cases not asked yet" in mtt("open", "run").out
    Path("go").touch()
    wait_until(lambda: not is_live(Path("run")))
    assert "50 passed" in mtt("open", "run").out


def test_detaching_reports_a_run_that_cannot_start(bench, mtt):
    result = mtt("run", bench.truth(("hi", "greet")), "--detach")
    assert result.status == 2 and "no training data" in result.err
