"""Test cases that talk to a running bot."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mtt_tui
from tests.stand_ins.chat_bot import chat_bot, did, echo_cases, says, slot
from tests.ui.driver import using

FILE = Path("tests/e2e.yml")
BUTTONS = [{"title": "Yes", "payload": "/affirm"}]


@pytest.fixture
def bot(no_outside_proxy):
    FILE.parent.mkdir()
    with chat_bot() as bot:
        bot.script["hi"] = [slot("name", "Ann"), *says("Hello, Ann", "utter_greet", buttons=BUTTONS)]
        yield bot


def write(*steps, head="", extra=""):
    FILE.write_text(
        f"{head}test_cases:\n- test_case: one\n{extra}  steps:\n" + "".join(f"  - {s}\n" for s in steps)
    )


@pytest.fixture
def run(mtt, bot):
    def run(*flags):
        summary = mtt("test", "e2e", "--json", *(flags or ("--url", bot.url))).json
        return json.loads((Path(summary["run"]) / "out.json").read_text())["cases"]

    return run


def asserting(*assertions, in_order=False):
    return f"{{user: hi, assertion_order_enabled: {in_order}, assertions: [{', '.join(assertions)}]}}"


GREETED, NAMED = "{action_executed: utter_greet}", "{slot_was_set: [{name: name, value: Ann}]}"


@pytest.mark.parametrize(
    ("step", "with_tracker", "without"),
    [
        ('bot: "Hello, Ann"', "passed", "passed"),
        ("bot: Hello", "failed", "failed"),
        ("utter: utter_greet", "passed", "unscored"),
        ("utter: utter_bye", "failed", "unscored"),
        ("slot_was_set: [name]", "passed", "unscored"),
        ("slot_was_set: [{name: Bob}]", "failed", "unscored"),
        ("slot_was_not_set: [{name: Bob}, port]", "passed", "unscored"),
        ("slot_was_not_set: [name]", "failed", "unscored"),
        (asserting("{bot_uttered: {text_matches: 'A.n$', buttons: [{title: Yes}]}}"), "passed", "passed"),
        (asserting("{bot_uttered: {buttons: [{title: Yes, payload: /deny}]}}"), "failed", "failed"),
        (asserting("{bot_uttered: {utter_name: utter_greet, text_matches: Ann}}"), "passed", "unscored"),
        (asserting("{bot_uttered: {utter_name: utter_greet, text_matches: Bob}}"), "failed", "failed"),
        (asserting("{bot_did_not_utter: {utter_name: utter_bye, text_matches: Ann}}"), "failed", "failed"),
        (asserting("{bot_did_not_utter: {text_matches: Bob}}"), "passed", "passed"),
        (asserting(GREETED, NAMED), "passed", "unscored"),
        (asserting(GREETED, NAMED, in_order=True), "failed", "unscored"),
        (asserting(NAMED, GREETED, in_order=True), "passed", "unscored"),
        (asserting(GREETED, "{flow_started: book}"), "unscored", "unscored"),
        (asserting("{flow_started: book}", "{bot_uttered: {text_matches: Bob}}"), "failed", "failed"),
        ("user: nothing is checked", "unscored", "unscored"),
    ],
)
def test_only_what_was_seen_passes(run, bot, step, with_tracker, without):
    write("user: hi", step)
    outcomes = []
    for bot.has_api in (True, False):
        outcomes.append(run()[0]["outcome"])
    assert outcomes == [with_tracker, without]


def test_fixtures_come_from_conftest_and_one_that_is_not_applied_passes_nothing(mtt, run, bot):
    Path("tests/conftest.yml").write_text("fixtures:\n- member:\n  - level: yes\n")
    write("user: a", "bot: a", extra="  fixtures: [member]\n")
    assert run()[0]["outcome"] == "passed"
    assert next(iter(bot.events.values()))[0] == slot("level", "yes")
    bot.has_api = False
    outcome = mtt("test", "e2e", "--url", bot.url)
    assert outcome.status == 1 and "fixtures need the bot's tracker" in " ".join(outcome.out.split())
    write("user: a", "bot: a", head="stub_custom_actions:\n  one::action_pay: {events: []}\n")
    assert "cannot stub" in run()[0]["unchecked"][0]


def test_silence_never_passes(run, bot):
    bot.script["hi"] = [did("action_look_up")]
    write(asserting("{bot_did_not_utter: {text_matches: sorry}}", "{action_executed: action_look_up}"))
    assert [run()[0][key] for key in ("outcome", "blame")] == ["failed", "action"]
    bot.has_api = False
    assert run()[0]["mismatch"] == "turn 1: the bot gave no reply"


def test_a_retry_starts_again_as_a_new_sender(run, bot):
    answers = iter([503, says("a b")])
    bot.script["b"] = lambda: next(answers)
    write("user: a", "user: b", "bot: a b")
    assert run()[0]["outcome"] == "passed"
    assert list(bot.messages.values()) == [["a", "b"], ["a", "b"]]


def test_failures_that_share_a_turn_are_one_cause_and_are_gated_compared_and_reported(mtt, bot):
    FILE.write_text(echo_cases(5))
    flags = ("--nlu-engine", f"rasa={bot.url}", "--json")
    before = mtt("run", FILE, *flags, "--repeat", 2).json
    assert (before["pass_rate"], before["latency"]["count"], before["repeats"]["count"]) == (1, 15, 5)
    bot.script["b"], bot.intents["b"] = (
        says("Pardon?", "utter_default"),
        [("nlu_fallback", 0.4), ("deny", 0.3)],
    )
    after = mtt("run", FILE, *flags, "--baseline", before["run"])
    assert after.status == 1
    assert [(cause["sentence"], cause["count"]) for cause in after.json["causes"]] == [
        ('At "b": NLU did not understand it (nlu_fallback)', 5)
    ]
    assert "5 regressed" in mtt("diff", "previous", "latest").out
    for name in ("junit.xml", "report.html"):
        assert "deny 0.30" in (Path(after.json["run"]) / name).read_text()
    assert mtt_tui.run(FILE, nlu_engine=f"rasa={bot.url}").summary["outcomes"]["failed"] == 5


def test_they_run_only_when_asked_for(mtt, bot):
    write("user: a", "bot: a")
    Path("tests/test_stories.yml").write_text(
        "stories:\n- story: s\n  steps:\n  - intent: a\n  - action: b\n"
    )
    Path("domain.yml").write_text("intents: [a]\nactions: [b]\n")
    for command in (
        ("run", "tests"),
        ("test",),
        ("test", "core", "--stories", FILE),
        ("test", "nlu", "-u", FILE),
    ):
        assert mtt(*command, "--nlu-engine", f"rasa={bot.url}").status
    assert not bot.messages
    assert "--nlu-engine rasa=URL" in mtt("test", "e2e").err


def test_a_malformed_step_is_placed_and_the_other_cases_run(mtt, bot):
    FILE.write_text(echo_cases(3).replace("- bot: a1 b\n", "- bott: a1 b\n"))
    outcome = mtt("test", "e2e", "--url", bot.url, "--json")
    assert (outcome.status, outcome.json["outcomes"]["passed"]) == (2, 2)
    assert "tests/e2e.yml:15" in outcome.err and "Did you mean bot:?" in outcome.err


def test_check_counts_cases_and_finds_names_that_the_domain_lacks(mtt, bot):
    Path("domain.yml").write_text("responses:\n  utter_greet: [{text: hi}]\n")
    write("user: hi", "utter: utter_gret")
    found = mtt("check", FILE, "--json").json
    assert (found["cases"], found["stories"], found["problems"][0]["line"]) == (1, 0, 5)
    assert "Did you mean 'utter_greet'?" in found["problems"][0]["message"]


def test_the_http_engine_holds_a_conversation(run, bot):
    FILE.write_text(echo_cases(2))
    Path("mtt.toml").write_text(
        f'[nlu.shop]\nkind = "http"\nurl = "{bot.url}/webhooks/rest/webhook"\nreplies = "[].text"\n'
        'body = {sender = "{{session}}", message = "{{text}}"}\n'
    )
    assert [case["outcome"] for case in run("--nlu-engine", "shop")] == ["passed"] * 2
    assert not bot.cookies
    write(asserting("{bot_did_not_utter: {buttons: [{title: Yes}]}}"))
    assert run("--nlu-engine", "shop")[0]["outcome"] == "unscored"


def test_200_conversations_at_once_stay_apart(mtt, bot):
    FILE.write_text(echo_cases(200))
    bot.seconds = 1.5
    assert (
        mtt("test", "e2e", "--url", bot.url, "--concurrency", 200, "--json").json["outcomes"]["passed"] == 200
    )
    assert bot.most_at_once > 20 and len(bot.messages) == 200 and not bot.cookies


def test_no_conversation_goes_on_from_its_middle_after_a_kill(mtt, bot):
    FILE.write_text(echo_cases(24))
    bot.seconds = 0.2
    command = [sys.executable, "-m", "mtt_tui", "test", "e2e", "--url", bot.url, "--out", "run"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len(bot.messages) < 10 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    time.sleep(0.3)
    cut = {sender: list(said) for sender, said in bot.messages.items()}
    assert mtt("resume", "run", "--json").json["outcomes"]["passed"] == 24
    assert any(len(said) < 3 for said in cut.values())
    assert all(bot.messages[sender] == said for sender, said in cut.items())


@pytest.mark.parametrize("end", ["\n", "\r\n"])
async def test_a_reply_that_changed_on_purpose_is_accepted_and_nothing_else_is_touched(bot, end):
    text = "# é\ntest_cases:\n- test_case: one\n  steps:\n  - user: a\n  - user: hi\n"
    text += "  - bot: 'Hello, Bob'  # why\n"
    FILE.write_text(text, newline=end)
    async with using(truth=FILE, nlu_engine=f"rasa={bot.url}") as user:
        await user.sees("actions really run")
        await user.press("r")
        await user.sees("finished", "expected “Hello, Bob”", "got “Hello, Ann”", "at fault an action")
        await user.press("a")
        await user.sees("It passes")
        await user.press("s", "enter")
        await user.sees("Saved")
    assert FILE.read_bytes() == text.replace("'Hello, Bob'", '"Hello, Ann"').replace("\n", end).encode()


@pytest.mark.parametrize(
    "before", ["", "test_cases:\n", echo_cases(1).rstrip(), echo_cases(1) + "fixtures: []\n"]
)
async def test_a_conversation_is_saved_as_a_test_that_passes(run, bot, before):
    if before:
        FILE.write_text(before)
    async with using(nlu_engine=f"rasa={bot.url}") as user:
        await user.press(":record")
        await user.sees("Type a message")
        await user.press(*"hi", "enter", *"no: #1", "enter")
        await user.sees("chat 0.90", 'slot name="Ann"', "hi no: #1")
        await user.press("ctrl+s", "tab", *str(FILE), "enter", "enter")
        await user.sees("Saved")
    assert [case["outcome"] for case in run()] == ["passed"] * (1 + ("case 0" in before))
    assert "- name: Ann" in FILE.read_text()
