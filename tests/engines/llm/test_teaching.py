"""Probes, tried fixes and the app, with a chat model."""

from pathlib import Path

import pytest

from tests.engines.llm.chat import answer, contents, copycat, examples
from tests.ui.driver import using
from tests.ui.test_engines import fill


@pytest.mark.parametrize("settings", [{}, {"fixed_examples": 1}, {"nearest_examples": 0}])
def test_a_remedy_changes_the_examples(chat, mtt, unknown_cities, settings):
    def knows_three_cities(request):
        text = contents(request)[-1]
        city = next((each for each in ("oslo", "paris", "cairo") if each in text), None)
        taught = {e["text"] for each in examples(request).values() for e in each["entities"]}
        city = next((each for each in taught if each in text), city)
        return answer("greet" if "hello" in text else "go", **({"city": city} if city else {}))

    chat.reply, before = knows_three_cities, Path("train.tsv").read_text()
    assert chat.run(train="train.tsv", **settings).json["outcomes"]["failed"] == 2
    (cause,) = mtt("explain", "--try", "--json").json["root_causes"]
    assert (cause["tried"]["aimed_at"], cause["tried"]["fixed_of_those"]) == (2, 2)
    assert Path("train.tsv").read_text() == before


async def test_a_sample_is_taught_tried_and_saved(chat, mtt):
    chat.reply = copycat
    folder = Path(chat.run(fixed_examples=1).json["run"])
    async with using(run_folder=folder) as user:
        await user.sees("finished", "fly me to Oslo")
        await user.press("plus", "w", *"off to Oslo", "enter")
        await user.sees("off to ‹Oslo›")
        chat.asked()
        await user.press("enter", "R")
        await user.sees("1 taught case")
        tried = chat.asked()
        assert len(tried) == 2 and all("off to Oslo" in examples(request) for request in tried)
        await user.press("s")
        await user.sees("train.yml: 1 row added", "Later runs keep")
        await user.press("enter")
        await user.sees("Saved train.yml")
    chat.run(fixed_examples=1)
    assert chat.asked() == tried


async def test_a_case_that_is_taught_as_written_is_shown_and_counted_as_taught(chat):
    chat.reply = copycat
    async with using(run_folder=Path(chat.run().json["run"])) as user:
        await user.sees("finished", "fly me to Oslo")
        await user.press("plus", "a", "R")
        await user.sees("1 taught case can only show memory", "fixed taught fly me to Oslo")


async def test_a_case_shows_what_was_invented_and_what_was_sent(chat):
    chat.reply = answer("book", city="Lima")
    async with using(run_folder=Path(chat.run().json["run"])) as user:
        await user.sees("finished")
        await user.press("enter")
        await user.sees("“Lima” (invented)")
        await user.press(":raw")
        await user.sees("[system]", "- city.origin")


async def test_setting_it_up_and_trying_a_sentence(chat):
    chat.reply = copycat
    async with using(truth=Path("truth.tsv"), train=Path("train.yml")) as user:
        await user.press("E")
        await user.sees("( ) llm")
        while "llm" not in user.cursor_line:
            await user.press("down")
        await user.press("enter")
        await fill(user, "url", chat.server.url)
        await fill(user, "fixed_examples", "4")
        await fill(user, "omit", "temperature, logprobs")
        await user.press("enter")
        await user.sees("(•) my-llm")
        await user.press("A")
        await user.sees("✓ my-llm tiny", "6 fixed examples")
        await user.type("to nyc")
        await user.press("enter")
        await user.sees("‹nyc›city", "New York")
    assert "temperature" not in chat.asked()[0]
