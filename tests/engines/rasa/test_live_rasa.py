"""Test cases on real Rasa, with a real action server."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

QUIET = {"RASA_TELEMETRY_ENABLED": "false", "SANIC_HOST": "127.0.0.1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def listening(port, *command):
    with Path(f"{port}.log").open("w") as log:
        process = subprocess.Popen(
            [*command, "--port", str(port)], stdout=log, stderr=log, env=os.environ | QUIET
        )
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.2)
        assert process.poll() is None, Path(f"{port}.log").read_text()
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def verdicts(mtt):
    def run(*flags):
        outcome = mtt("test", "e2e", "--json", *flags)
        cases = json.loads((Path(outcome.json["run"]) / "out.json").read_text())["cases"]
        return {
            case["transcription"]: (
                case["outcome"],
                case["blame"],
                case["mismatch"] or "; ".join(case["unchecked"]),
            )
            for case in cases
            if case["outcome"] != "passed"
        }

    return run


def test_a_real_bot_passes_and_each_fault_is_named_at_its_turn(
    mtt, verdicts, rasa_executable, no_outside_proxy
):
    """One test, since each start of Rasa takes half a minute."""
    shutil.copytree(Path(__file__).with_name("ferry"), ".", dirs_exist_ok=True)
    subprocess.run([rasa_executable, "train"], check=True, capture_output=True, env=os.environ | QUIET)
    port, fault = free_port(), Path("fault")
    Path("endpoints.yml").write_text(f"action_endpoint:\n  url: http://127.0.0.1:{port}/webhook\n")
    actions = (port, rasa_executable.with_name("python"), "-m", "rasa_sdk", "--actions", "actions")
    server = (rasa_executable, "run", "--interface", "127.0.0.1")
    named, private = ("--endpoints", "endpoints.yml"), ("--rasa", rasa_executable)

    def both_fail(why):
        turns = {"asks the price": 2, "a member pays less": 1}
        return {
            name: ("failed", "action", f"turn {turn}: action_price {why}") for name, turn in turns.items()
        }

    with listening(free_port(), *server, "--enable-api") as url:
        down = "could not be reached: its action server does not answer"
        assert verdicts("--url", url, *named) == both_fail(down)
        assert mtt("test", "core", "--e2e", "--url", url, "--json").json["pass_rate"] == 1
        with listening(*actions):
            assert verdicts("--url", url) == {}
            Path("nlu.yml").write_text(
                "test_cases:\n- {test_case: misread, steps: [user: hi hello bye, utter: utter_goodbye]}\n"
            )
            assert verdicts("nlu.yml", "--url", url)["misread"][1:] == (
                "nlu",
                "turn 1: NLU gave greet; with its runner-up goodbye the bot is right",
            )
            assert verdicts(*private) == both_fail("could not be reached: give --endpoints FILE")
            fault.write_text("45")
            assert verdicts("--url", url) == {
                "asks the price": (
                    "failed",
                    "action",
                    "turn 2: action_price says “It is 45 euros at the kiosk.”",
                )
            }
            fault.write_text("crash")
            assert verdicts("--url", url, *named) == both_fail("returned nothing: it may have crashed")
            assert verdicts(*private, *named) == both_fail("crashed")
    fault.unlink()
    with listening(*actions), listening(free_port(), *server) as url:
        unseen = "slots, actions and response names need the bot's tracker"
        assert verdicts("--url", url) == {
            "books a ferry": ("unscored", None, unseen),
            "a member pays less": ("unscored", None, f"fixtures need the bot's tracker; {unseen}"),
        }
