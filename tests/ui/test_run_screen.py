from pathlib import Path

import pytest
from rich.cells import cell_len

from mtt_tui.model.modes import Mode
from mtt_tui.ui.screens.run import RunScreen
from tests.ui.driver import using

DATE = "nuance_CALENDAR.nuance_DATE.nuance_DATE_ABS."
MAY_14 = {"nuance_CALENDAR": {"nuance_DATE": {"nuance_DATE_ABS": {"nuance_DAY": 14, "nuance_MONTH": 5}}}}


@pytest.fixture
def stored(bench, mtt):
    truth = bench.truth(
        ("hello", "greet"),
        ("Oslo to Lima", "book", {"from": "Oslo", "to": "Lima"}),
        ("bye", "leave", {}, "bob"),
        ("go on May 4th", "book", {"day": {DATE + "nuance_DAY": 4, DATE + "nuance_MONTH": 5}}, "bob"),
        ("anyone there", "greet"),
    )
    engine = bench.nlu(
        {
            "hello": {"intent": "greet"},
            "Oslo to Lima": {
                "intent": "book",
                "entities": [["to", "Oslo"], ["from", "Lima"]],
                "others": [["leave", 0.07]],
            },
            "bye": {"intent": "leave"},
            "go on May 4th": {"intent": "book", "entities": [["day", "May 4th", MAY_14]]},
            "anyone there": {"error": "503 from the server"},
        }
    )
    mtt("run", truth, "--nlu-engine", engine, "--out", "run")
    return Path("run").absolute()


async def test_a_stored_run_opens_on_its_first_failure(stored):
    async with using(run_folder=stored) as user:
        await user.sees("✓ 2  ✗ 2  ! 1", "NLU scripted", "‹Oslo›from to ‹Lima›to", "‹Oslo›to to ‹Lima›from")
        assert "Oslo to Lima" in user.cursor_line and "swapped" in user.cursor_line


async def test_next_and_previous_failure_go_round(stored):
    async with using(run_folder=stored) as user:
        await user.sees("finished")
        for key, text in [("n", "May 4th"), ("n", "503 from"), ("n", "Oslo"), ("N", "anyone there")]:
            await user.press(key)
            assert text in user.cursor_line


@pytest.mark.parametrize(
    ("keys", "lines"),
    [
        ("", [3, 5, 6]),
        ("f", [2, 3, 4, 5, 6]),
        ("/intent:book", [3, 5]),
        ("/entity:day", [5]),
        ("/speaker:bob", [4, 5]),
        ("/speaker:bo", []),
        ("/status:failed", [3, 5]),
        ("/status:error", [6]),
        ("/kind:wrong_entity", [3]),
        ("/LIMA", [3]),
        ('/"to lima" -speaker:bob', [3]),
        ("/speaker:bob status:failed", [5]),
    ],
)
async def test_filters(stored, keys, lines):
    texts = {2: "hello", 3: "Oslo to Lima", 4: "bye", 5: "go on May 4th", 6: "anyone there"}
    async with using(run_folder=stored) as user:
        await user.sees("finished")
        await user.type(keys)
        await user.sees(f" of {len(lines)}")
        assert [line for line, text in texts.items() if f" {line - 1}  {text}" in user.screen] == lines
        if "/" in keys:
            await user.press("escape")
            await user.sees(" of 3 · failures only")


async def test_the_detail_shows_fields_n_best_and_the_raw_answer(stored):
    async with using(run_folder=stored) as user:
        await user.sees("finished")
        await user.press("enter")
        await user.sees("wrong entity", "as to", "leave 0.070", "truth.tsv, line 3")
        await user.press("n")
        await user.sees("✗ DAY 4 14", "MONTH 5 5", "wrong value")
        await user.press(":raw")
        await user.sees('"scripted"')
        await user.press("b", "b")
        assert "May 4th" in user.cursor_line


async def test_the_detail_aligns_words_and_describes_the_clip(bench, mtt):
    truth = bench.truth(("fly to Oslo now", "book"), ("hello", "greet"))
    asr = bench.asr({"1.wav": {"text": "fly to Slow"}, "2.wav": {"text": ""}}, amplitude=0)
    nlu = bench.nlu({"fly to Oslo now": {"intent": "book"}, "hello": {"intent": "greet"}})
    mtt("run", truth, "--mode", "asr+nlu", "--asr-engine", asr, "--nlu-engine", nlu, "--out", "run")
    async with using((80, 40), run_folder=Path("run")) as user:
        await user.sees("finished")
        await user.press("enter")
        await user.sees(
            "said  fly to Oslo now", "2 errors in 4 words", "audio/1.wav", "2.0 s · 8 kHz", "! silent"
        )
        await user.sees("The clip: NLU gets the true transcription right")
        await user.press("right")
        await user.sees("ASR heard nothing", "passed on the transcription")


async def test_users_text_shows_as_typed(bench, mtt):
    text = "to [Paris](city) [/noise] \x1b[31m:smile:"
    mtt("run", bench.truth((text, "[b]ook")), "--nlu-engine", bench.nlu({}), "--out", "run")
    shown = text.replace("\x1b", "␛")
    async with using((160, 48), run_folder=Path("run")) as user:
        await user.sees("finished", shown, "[b]ook")
        await user.press("enter")
        await user.sees(shown, "[b]ook")
        await user.press("b", "b")
        await user.sees("New run", shown)


async def test_a_live_run_can_be_triaged_paused_and_finished(bench):
    truth = bench.truth(*((f"row {n}", "other" if n % 2 else "wrong") for n in range(1, 7)))
    nlu = bench.nlu({"row 4": {"wait_for": "go"}})
    asr = bench.asr(
        {f"{n}.wav": {"text": f"row {n}"} | ({"wait_for": "hear"} if n == 4 else {}) for n in range(1, 7)}
    )
    async with using(truth=truth, mode=Mode.ASR_NLU, nlu_engine=nlu, asr_engine=asr) as user:
        await user.press("r")
        await user.sees("row 4 recognising", "row 5 waiting", "3/6", "✓ 2  ✗ 1", "left")
        Path("hear").touch()
        await user.sees("row 4 interpreting")
        await user.press("N", ":pause")
        await user.sees("paused")
        Path("go").touch()
        await user.sees("4/6", "row 5 waiting")
        await user.press(":pause")
        await user.sees("finished", "✓ 3  ✗ 3")
        assert "row 2" in user.cursor_line


async def test_cancelling_keeps_the_answers_so_far(bench):
    truth = bench.truth(("one", "other"), ("two", "other"), ("three", "other"))
    async with using(
        truth=truth, nlu_engine=bench.nlu({"two": {"wait_for": "never"}}), out=Path("run")
    ) as user:
        await user.press("r")
        await user.sees("two interpreting")
        await user.press("c")
        await user.sees("stopped at 1/3", "three not asked", "unfinished")
    assert [case["status"] for case in bench.cases("run")] == ["passed", "server_failed", "server_failed"]


async def test_history_opens_an_earlier_run(bench, mtt):
    engine = bench.nlu({})
    mtt("run", bench.truth(("older", "other"), name="a.tsv"), "--nlu-engine", engine)
    mtt("run", bench.truth(("newer", "wrong"), name="b.tsv"), "--nlu-engine", engine)
    async with using() as user:
        await user.press("h")
        await user.sees("100.0% of 1")
        assert "b.tsv" in user.cursor_line
        await user.press("down", "enter")
        await user.sees("older", "finished")


async def test_help_info_and_the_palette(stored):
    async with using(run_folder=stored) as user:
        await user.sees("finished")
        await user.press("question_mark")
        await user.sees("Go to the next failure")
        await user.press("b", "i")
        await user.sees("About this run", "precision", "rules")
        await user.press("b", "colon")
        await user.type("all cases")
        await user.sees("Show all cases")
        await user.press("enter")
        await user.sees("2 of 5")


@pytest.mark.parametrize("keys", [[], ["enter"], ["enter", "r"], ["question_mark"], ["h"], ["i"], ["b"]])
async def test_q_quits_from_every_screen(stored, keys):
    async with using(run_folder=stored) as user:
        await user.sees("finished")
        await user.press(*keys, "q")
        assert user.app.return_code == 0


async def test_a_crash_prints_no_local_variables(stored, monkeypatch, capsys):
    def crash(screen):
        client_secret = "hunter" + str(2)
        raise RuntimeError(len(client_secret))

    monkeypatch.setattr(RunScreen, "_show_about", crash)
    with pytest.raises(RuntimeError):
        async with using(run_folder=stored) as user:
            await user.sees("finished")
            await user.press("i")
    printed = "".join(capsys.readouterr())
    assert "RuntimeError" in printed and "hunter2" not in printed
    assert user.app.return_code == 1


async def test_paging_through_an_empty_palette_does_nothing(stored):
    async with using(run_folder=stored) as user:
        await user.sees("finished")
        await user.press("colon", *"zzzz", "pagedown", "pageup", "escape")
        await user.sees("finished")


async def test_columns_line_up_whatever_the_script(bench, mtt):
    texts = ["où est l'hôtel", "أريد حجز رحلة", "我想订一张去北京的机票", "我想" * 40, "cafe\u0301"]
    mtt(
        "run", bench.truth(*((text, "book") for text in texts)), "--nlu-engine", bench.nlu({}), "--out", "run"
    )
    async with using(run_folder=Path("run")) as user:
        await user.sees("finished", *texts[:3])
        starts = [
            cell_len(line.partition("got other")[0])
            for line in user.screen.splitlines()
            if "got other" in line
        ]
        assert len(starts) == len(texts) and len(set(starts)) == 1
