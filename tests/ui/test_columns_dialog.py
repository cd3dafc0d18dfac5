from pathlib import Path

from tests.formats.samples import write
from tests.ui.driver import using

TICKETS = "id,said,topic,[b]team\n1,hello there,greet,x\n2,hi you,greet,y\n3,bye for now,leave,y\n"


async def test_it_asks_runs_and_remembers(bench):
    truth = write("tickets.csv", TICKETS)
    async with using(truth=truth, nlu_engine=bench.nlu({"hi you": {"intent": "y"}})) as user:
        await user.sees("Columns of tickets.csv", "hello there · hi you", "[b]team", "text=said,intent=topic")
        await user.press("end", "i", "enter")
        await user.sees("3 cases · 2 intents", "hi you y")
        await user.press("r")
        await user.sees("finished")
    async with using(truth=truth) as user:
        await user.sees("last run: 1 of 3 passed")
        await user.press(":columns")
        await user.sees("text=said,intent=[b]team")


async def test_browsing_shows_the_columns_and_asks_only_on_enter():
    write("bare.tsv", "hello there\tgreet\nhi you\tgreet\n")
    async with using() as user:
        await user.sees("Which columns are the text and the intent?", "column 2  greet")
        await user.press("enter")
        await user.sees("The first row is a case", "text=1,intent=2")
        await user.press("i")
        await user.sees("text=2,intent=1")
        await user.press("f")
        await user.sees("The first row names the columns")
        await user.press("escape", "enter")
        await user.sees("text=1,intent=2")
        await user.press("enter")
        await user.sees("2 cases · 1 intent")


async def test_it_asks_about_training_data_too(bench):
    write("tickets.csv", TICKETS)
    async with using(truth=bench.truth(("hello", "greet"))) as user:
        await user.sees("Cannot run")
        await user.type("Ttickets.csv")
        await user.press("enter")
        await user.sees("Columns of tickets.csv")
        await user.press("enter")
        await user.until(lambda: "1 case" in user.screen and "Cannot run" not in user.screen)


async def test_a_file_that_is_no_table_has_no_columns():
    write("nlu.yml", "nlu:\n- intent: a\n  examples: |\n    - b\n")
    async with using(truth=Path("nlu.yml")) as user:
        await user.press(":columns")
        await user.sees("no columns to choose")


async def test_it_says_why_it_asks_where_two_columns_could_be_the_truth():
    async with using(truth=write("two.csv", "text,intent,label\nhi,greet,greet\nbye,greet,leave\n")) as user:
        await user.sees("'intent' and 'label' differ, and either could be the truth.")
        await user.press("end", "i", "enter")
        await user.sees("2 cases · 2 intents")
