"""What holds for each of these formats."""

import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import mtt_tui
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.fixes.training_files import TrainingFiles
from mtt_tui.fixes.workspace import write_plan
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.workflows.check import check_dataset
from tests.formats.vendors.exports import (
    ES,
    EXPORTS,
    WITH_INTENTS,
    as_json,
    as_lines,
    labels,
    written,
    zipped,
)
from tests.ui.driver import using

ODD_VALUES = (None, True, -1, 1.5, 10**12, "", " ", "x", "[a : b", [], [None], [[]], {}, {"text": 1}, "\0")


def always_other(text):
    return "other"


def contents(path):
    return {file: file.read_bytes() for file in (path, *path.rglob("*")) if file.is_file()}


def run_of(name, **options):
    path = written(name, EXPORTS[name])
    mtt_tui.run(name, nlu_engine=always_other, out="run", **options)
    return path, contents(path), ScoredRun.load(Path("run"))


@pytest.mark.parametrize("name", WITH_INTENTS)
def test_an_edit_goes_to_a_tsv_beside_the_export(name):
    path, before, run = run_of(name)
    editor = RunWorkspace(run)
    assert editor.place(0)[0].is_file()
    for position, intent in enumerate(("first", "second")):
        editor.apply(editor.relabelling([position], intent))
        editor.save(editor.plan_save())
    copy = load_dataset(Path(f"{path.stem}.tsv"))
    assert [case.intent for case in copy.cases[:2]] == ["first", "second"]
    assert [case.text for case in copy.cases] == [case.text for case in run.cases]
    assert contents(path) == before


@pytest.mark.parametrize("name", WITH_INTENTS)
def test_teaching_is_tried_in_memory_and_saved_to_a_file_to_import(name):
    path, before, run = run_of(name, train=name)
    sample = run.training.samples[0]
    lesson = Lesson("two", (Case("see you", "bye", ()),), ((sample, replace(sample, intent="moved")),))
    assert {"bye", "moved"} <= {case.intent for case in TrainingFiles.of(run).as_saved(lesson).cases}
    write_plan(TrainingFiles.of(run).plan(lesson), lambda record: None)
    saved = load_dataset(Path(f"{path.stem}.new-samples.yml"))
    assert {case.intent for case in saved.cases} == {"bye", "moved"}
    assert contents(path) == before


def of_one_intent(content):
    """A split needs two examples of an intent."""
    if isinstance(content, dict):
        return {name: of_one_intent(text) for name, text in content.items()}
    return content.replace("greet", "book")


@pytest.mark.parametrize("name", ["clu.json", "luis.json", "es.zip", "cx", "bio", "nemo.json", "voice.tsv"])
def test_a_split_is_two_tsv_files_with_every_case(mtt, name):
    whole = load_dataset(written(name, of_one_intent(EXPORTS[name])))
    outcome = mtt("data", "split", "nlu", "--nlu", name, "--out", "halves", "--training-fraction", "0.5")
    train, test = (load_dataset(Path("halves", f"{half}_data.tsv")).cases for half in ("training", "test"))
    assert sorted((c.text, c.audio) for c in train + test) == sorted((c.text, c.audio) for c in whole.cases)
    assert not {case.text for case in train} & {case.text for case in whole.cases if case.excluded}
    assert ("--language" in outcome.err) == (name in ("luis.json", "voice.tsv"))


@pytest.mark.parametrize("name", WITH_INTENTS)
def test_each_survives_rasa_yaml(mtt, name):
    whole = load_dataset(written(name, EXPORTS[name]))
    assert mtt("convert", "-i", name, "-o", "nlu.yml").status == 0
    back = {(case.text, case.intent, *labels(case)) for case in load_dataset(Path("nlu.yml")).cases}
    assert back >= {(case.text, case.intent, *labels(case)) for case in whole.cases if not case.excluded}


def spoilt_value(value, chance):
    """With one part, at any depth, dropped or of another kind."""
    if not value or not isinstance(value, list | dict) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if chance.random() < 0.15:
        del copy[key]
    else:
        copy[key] = spoilt_value(copy[key], chance)
    return copy


def spoilt(content, chance):
    if isinstance(content, dict):
        name = chance.choice(list(content))
        return content | {name: spoilt(content[name], chance)}
    if content.startswith(("{\n", "[")) and chance.random() < 0.9:
        return as_json(spoilt_value(json.loads(content), chance))
    if content.startswith('{"') and chance.random() < 0.9:
        return as_lines(spoilt_value(json.loads(line), chance) for line in content.splitlines())
    cut = chance.randrange(len(content))
    return content[:cut] + chance.choice(("", "\n", "\t", "#", "\xa0")) + content[cut + chance.randrange(9) :]


@pytest.mark.parametrize("name", EXPORTS)
def test_malformed_records_give_errors_with_a_place_and_never_a_wrong_span(name):
    chance, faults = random.Random(name), 0
    for _ in range(150):
        try:
            data = load_dataset(written(name, spoilt(EXPORTS[name], chance)))
            errors = [problem for problem in check_dataset(data).problems if problem.level == "error"]
        except InputError as error:
            errors = [error.problem]
        else:
            marked = [(case, each) for case in data.cases for each in case.entities or ()]
            assert all(case.text[e.start : e.end] == e.literal for case, e in marked if e.start is not None)
        assert all(name in error.place for error in errors)
        faults += bool(errors)
    assert faults


def test_a_damaged_zip_is_refused_or_read_and_a_truncated_one_refused():
    chance, whole = random.Random(1), zipped(ES)
    for end in range(4, len(whole), 37):
        with pytest.raises(InputError, match="the zip file cannot be read"):
            load_dataset(written("agent.zip", whole[:end]))
    for _ in range(400):
        damaged = bytearray(whole)
        damaged[chance.randrange(4, len(whole))] = chance.randrange(256)
        try:
            texts = {case.text for case in load_dataset(written("agent.zip", bytes(damaged))).cases}
        except InputError:
            continue
        assert texts <= {"fly me to Oslo", "hello"}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("agent.blob", b"\n\x24projects\x12\0", "JSON as the data format"),
        ("app.lu", "# greet\n- hi\n", "bf luis:convert"),
        ("test.parquet", b"PAR1\0\0", "Parquet"),
        ("skill.json", '{"interactionModel": {}}', "Alexa"),
        ("bot.zip", {"Bot/BotLocales/en_US/Intents/Greet/Intent.json": "{}"}, "Amazon Lex"),
        ("greet_usersays_en.json", '[{"data": [], "isTemplate": false}]', "zip or folder"),
        ("other.json", '{"name": "a package"}', "no layout that mtt knows"),
    ],
)
def test_a_format_that_is_not_read_is_named(mtt, name, content, words):
    path = written(name, content)
    for command in (["check"], ["run"], ["convert", "-i"]):
        outcome = mtt(*command, path)
        assert outcome.status == 2 and words in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.json", as_json([{"text": "hi", "category": "greet"}]), "jsonl"),
        (
            "a.json",
            as_lines([{"text": "hi", "label": "a"}, {"text": '"annot_utt": 1', "label": "b"}]),
            "jsonl",
        ),
        ("a.jsonl", as_lines([{"client_id": "a", "path": "b", "sentence": "hi", "label": "c"}]), "jsonl"),
        ("a.json", as_json({"rasa_nlu_data": {"common_examples": [{"audio_filepath": "a"}]}}), "rasa-json"),
        ("a.tsv", "text\tintent\nblood type\tO\nvitamin\tB-12\n", "tsv"),
        ("a.tsv", "text\tintent\nmy client_id path sentence\task\n", "tsv"),
    ],
)
def test_a_look_alike_is_not_claimed(name, content, expected):
    assert load_dataset(written(name, content)).format == expected


async def test_the_browser_previews_a_project_and_a_set_of_files():
    written("clu.json", EXPORTS["clu.json"])
    written("dev", EXPORTS["bio"])
    async with using() as user:
        await user.press("down")
        await user.sees("3 cases", "1 excluded", "[x] Excluded only")
        await user.press("i")
        await user.sees("not scored")
        await user.press("b", "up", "enter")
        await user.sees("seq.in", "2 cases")
        assert "Excluded only" not in user.screen
