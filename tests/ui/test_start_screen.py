import shutil
from pathlib import Path

import pytest

from tests.paths import SAMPLE
from tests.ui.driver import using


@pytest.fixture
def flights():
    return Path(shutil.copytree(SAMPLE, "flights"))


async def test_an_empty_folder_says_what_to_do():
    async with using() as user:
        await user.sees("mtt demo")
        await user.press("r")
        await user.sees("Move to a file first")


async def test_browsing_to_a_file_previews_it(flights):
    async with using() as user:
        await user.press("enter")
        await user.sees("60 cases", "audio found for 60 of 60", "flights/project.trsx")
        await user.press("backspace")
        await user.until(lambda: "flights/" in user.cursor_line)


async def test_a_typed_path_is_completed_and_checked(flights):
    async with using() as user:
        await user.type("/nowhere")
        await user.press("enter")
        await user.sees("There is nothing at nowhere")
        await user.press("ctrl+u", "f", "tab", *"tru", "tab", "enter")
        await user.sees("60 cases")


async def test_a_trsx_preselects_excluded_and_says_why_it_has_no_asr(flights):
    async with using(truth=flights / "project.trsx") as user:
        await user.sees("[x] Excluded only")
        assert "Mode" not in user.screen
        await user.press("M")
        await user.sees("names no audio")
        await user.press("escape", "x")
        await user.sees("[ ] Excluded only", "also in the training data")


async def test_a_tsv_says_why_excluded_only_does_not_apply(flights):
    async with using(truth=flights / "truth.tsv") as user:
        await user.press("x")
        await user.sees("A truth table excludes no sample")
        assert "Excluded only" not in user.screen


async def test_choices_and_the_last_result_are_remembered(bench):
    truth = bench.truth(("hello", "greet"))
    engines = {
        "nlu_engine": bench.nlu({"hello": {"intent": "greet"}}),
        "asr_engine": bench.asr({"1.wav": {"text": "hello"}}),
    }
    async with using(truth=truth, **engines) as user:
        await user.press("M", "r")
        await user.sees("ASR+NLU", "finished", "WER 0.0%")
    async with using(**engines) as user:
        await user.sees("recent", "(•) ASR+NLU", "last run: 1 of 1 passed")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("project.trsx", "<project><samples>", "project.trsx:1"),
        ("truth.tsv", "transcription\tannotation\tintent\nhi\t{}\tgreet\n", "baseline has no"),
    ],
)
async def test_bad_input_is_shown_and_the_app_stays_up(name, content, message):
    Path(name).write_text(content)
    async with using() as user:
        await user.sees(message)
        await user.press("r")
        await user.until(lambda: user.app._notifications or "Starting the run" in user.screen)
        await user.until(lambda: not any(job.running for job in user.app.jobs))
        await user.press("b")
        await user.sees("New run")
        assert user.app.is_running
    assert not list(Path().glob(".mtt/runs/*"))


async def test_a_broken_row_is_listed_with_its_line():
    Path("truth.tsv").write_text('transcription\tannotation\tintent\nhi\t{}\tgreet\nbye\t{"a": }\tbye\n')
    async with using() as user:
        await user.sees("1 case", "1 error: i lists them", "hi greet")
        await user.press("i")
        await user.sees("line 3:")


async def test_a_project_with_nothing_held_out_is_not_run_on_its_own_samples(flights):
    project = flights / "project.trsx"
    project.write_text(project.read_text().replace('excluded="true"', ""))
    async with using(truth=project) as user:
        await user.press("r")
        await user.sees("none is left to test it", "cross-validate")
        await user.press("s", "enter")
        await user.sees("for testing")
        await user.press("enter", "r")
        await user.sees("project_split.trsx", "excluded only", "finished")
        assert "memory only" not in user.screen


async def test_the_key_that_a_refusal_names_works_at_once(bench):
    name = "a_file_of_training_samples_with_a_name_that_is_too_long_for_one_line_of_it.tsv"
    bench.truth(("hello", "greet"), ("bye", "leave"), name=name)
    async with using(truth=bench.truth(("hello there", "greet"))) as user:
        await user.press("r")
        await user.sees("Press T")
        await user.press("T", *name, "enter")
        await user.sees("T Training a_file", "E Engines")
