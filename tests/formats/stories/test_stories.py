import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.formats.stories.finding import holds_stories
from mtt_tui.formats.stories.load import count_blocks, load_stories, story_cases
from mtt_tui.formats.stories.writer import format_stories, training_stories
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import LISTEN, BotAction, Story, StoryEvent, UserTurn
from tests.formats.samples import write

YAML = """\
stories:
- story: trip
  steps:
  - user: |
      to [Oslo]{"entity": "port", "role": "to", "value": "OSL"}
    intent: book
  - action: trip_form
  - active_loop: trip_form
  - slot_was_set:
    - confirmed: no
    - origin
  - active_loop: null
  - or:
    - intent: /affirm
    - intent: inform
      entities:
      - port: Kiel
        role: from
      - vehicle
  - bot: Done.
rules:
- rule: finish
  condition:
  - active_loop: trip_form
  wait_for_user_input: false
  steps:
  - action: trip_form
"""
MARKDOWN = """\
<!-- a note
## not a story
-->
## first
* greet: tea OR [coffee](drink)   <!-- predicted: bye -->
    - slot{"size": "big"}
    - form: utter_ask
> next
## big
> next{"size": "big"}
* inform{"port": ["Oslo", "Kiel"]} OR inform: /inform{"port": "Oslo"}
    - form{"name": null}
## small
> next{"size": "small"}
    - utter_small
"""


def read(name, text):
    return load_stories(write(name, text))


def outline(story):
    return [step.intent if isinstance(step, UserTurn) else step.name for step in story.steps]


def unplaced(story):
    steps = [replace(step, line=0) for step in story.steps]
    return story.name, [BotAction(LISTEN) if getattr(step, "implied", 0) else step for step in steps]


def places(stories):
    return [(problem.level, problem.line) for problem in stories.problems]


def test_yaml_steps_and_rules():
    found = read("s.yml", YAML)
    first, second = found.stories
    port = Annotation("port", literal="Oslo", canonical="OSL", start=3, end=7, role="to")
    assert first.steps == (
        BotAction(LISTEN, 4, implied=True),
        UserTurn("book", "to Oslo", (port,), 4),
        BotAction("trip_form", 7),
        StoryEvent("active_loop", "trip_form", line=8),
        StoryEvent("slot", "confirmed", "no", 10),
        StoryEvent("slot", "origin", line=11, bare=True),
        StoryEvent("active_loop", line=12),
        BotAction(LISTEN, 14, implied=True),
        UserTurn("affirm", line=14),
        BotAction("Done.", 20, is_text=True),
        BotAction(LISTEN, 20, implied=True),
    )
    assert second.steps[8].entities == (Annotation("port", "Kiel", role="from"), Annotation("vehicle", ""))
    (rule,) = found.rules
    assert (outline(rule), rule.conditions[0].name, rule.wait_for_user_input) == (
        ["trip_form"],
        "trip_form",
        False,
    )
    assert len({case.key for case in story_cases(found)}) == 2


def test_markdown_checkpoints_follow_their_conditions():
    found = read("s.md", MARKDOWN)
    assert [story.name for story in found.stories] == ["first > big"] * 2
    plain, spoken = found.stories
    assert outline(plain) == [LISTEN, "greet", "size", LISTEN, "inform", None, LISTEN]
    assert plain.steps[1].text == "tea OR coffee"
    assert [entity.value for entity in plain.steps[4].entities] == ["Oslo", "Kiel"]
    assert spoken.steps[4] == UserTurn("inform", '/inform{"port": "Oslo"}', (Annotation("port", "Oslo"),), 11)
    assert places(found) == [("warning", 14)]


def test_a_dangling_checkpoint_leaves_out_the_last_listen():
    found = read("s.md", "## a\n* greet\n- utter_hi\n> nowhere\n")
    assert (outline(found.stories[0]), places(found)) == ([LISTEN, "greet", "utter_hi"], [("warning", 4)])


@pytest.mark.parametrize(
    "bad", ["* greet hello", "* greet:", '* a{"b": }', "*", "- slot{}", "- two words", "* a{"]
)
def test_a_malformed_markdown_step_skips_only_its_story(bad):
    found = read("s.md", f"## bad\n{bad}\n## good\n* greet\n")
    assert ([story.name for story in found.stories], places(found)) == (["good"], [("error", 2)])


@pytest.mark.parametrize(
    "bad", ["acton: a", "action:", "user: [a]", "user: '[a]{b'", "or: []", "slot_was_set: a", "greet"]
)
def test_a_malformed_yaml_step_skips_only_its_story(bad):
    found = read(
        "s.yml", f"stories:\n- story: bad\n  steps:\n  - {bad}\n- story: good\n  steps: [intent: a]\n"
    )
    assert ([story.name for story in found.stories], places(found)) == (["good"], [("error", 4)])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("## a\n* x\n> p\n## b\n> p\n* y\n> q\n## c\n> q\n* z\n> p\n", r"'c' closes a cycle .*p > q > p"),
        ("## wide\n" + "* a OR b\n" * 60, "'wide' multiplies"),
        (
            "## deep\n* a\n> c0\n" + "".join(f"## s\n> c{n // 2}\n* a\n> c{n // 2 + 1}\n" for n in range(60)),
            "'deep' multiplies",
        ),
        ("", "no stories were found"),
    ],
    ids=["cycle", "ors", "checkpoints", "empty"],
)
def test_refusals(text, words):
    with pytest.raises(InputError, match=words):
        read("s.md", text)


def test_training_leaves_out_test_stories_and_whole_blocks():
    write("data/s.yml", YAML)
    write("data/test_more.yml", YAML)
    data = Path("data")
    assert (count_blocks(data), len(load_stories(data).stories)) == (2, 4)
    kept = load_stories(data, lambda count: [count - 1])
    assert (len(kept.stories), len(kept.rules)) == (0, 1)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.yml", YAML, True),
        ("a.md", MARKDOWN, True),
        ("a.md", "## a\n* faq/pets\n  - utter_faq\n", True),
        ("a.md", "## pets\n* faq/pets\n  - Yes\n", False),
        ("a.md", "## intent:greet\n* hello\n## intnet:bye\n* bye\n", False),
        ("a.md", "# Notes\nSome words.\n* one\n", False),
        ("a.yml", "nlu: []\n", False),
    ],
)
def test_story_files_are_known_by_content(name, text, expected):
    assert holds_stories(write(name, text)) is expected


def test_training_files_read_back():
    found = read("s.yml", YAML)
    again = read("again.yml", training_stories(found, markdown=False))
    assert list(map(unplaced, again.stories)) == list(map(unplaced, found.stories))
    assert (outline(again.rules[0]), again.rules[0].wait_for_user_input) == (["trip_form"], False)
    assert '* greet{"drink": "coffee"}\n' in training_stories(read("s.md", MARKDOWN), markdown=True)
    with pytest.raises(InputError, match="Markdown cannot hold"):
        training_stories(found, markdown=True)


NAMES = st.sampled_from(["greet", "faq/pets", "no", "null", "007", "grüß"])
VALUES = st.one_of(
    st.text(), st.integers(), st.booleans(), st.sampled_from(["a OR b", "<!-- x -->", "\\u00e9"])
)
WORDS = st.text("ab é'\"#:\\u0-*", min_size=1).map(str.strip).filter(bool)


@st.composite
def spoken(draw):
    before, words = draw(WORDS), draw(WORDS)
    start, role = len(before) + 1, draw(st.none() | NAMES)
    entity = Annotation("port", literal=words, start=start, end=start + len(words), role=role)
    return UserTurn(draw(NAMES), f"{before} {words}", (entity,))


TURNS = spoken() | st.builds(UserTurn, NAMES, st.none(), st.tuples(st.builds(Annotation, NAMES, VALUES)))
EXCHANGES = st.tuples(
    st.just(BotAction(LISTEN, implied=True)),
    TURNS,
    st.builds(BotAction, NAMES),
    st.builds(StoryEvent, st.just("slot"), NAMES, st.none() | VALUES),
    st.builds(StoryEvent, st.just("active_loop"), st.none() | NAMES),
)


@pytest.mark.parametrize(("format", "name"), [("yaml", "s.yml"), ("markdown", "s.md")])
@given(
    exchanges=st.lists(EXCHANGES, min_size=1, max_size=2),
    closed=st.booleans(),
    comment=st.none() | st.text() | st.sampled_from(["--> x", "--->\n* a", "a\u2028- b", "<!--", "\\u00e9"]),
)
def test_written_stories_read_back_whatever_the_comments(format, name, exchanges, closed, comment):
    story = Story("a: b > c", sum(exchanges, ()) + (BotAction(LISTEN, implied=True),) * closed)
    text = format_stories([story], format, lambda *_: comment)
    assert [unplaced(again) for again in read(name, text).stories] == [unplaced(story)]
    assert comment or LISTEN not in text


def test_the_ferry_has_the_paths_that_rasa_tests(shared):
    ferry = shared / "rasa/ferry"
    expected = json.loads((ferry / "expected/replay_stories.json").read_text())
    stories = load_stories(ferry / "tests/test_stories.yml").stories
    found = [(s.name, [step.name for step in s.steps[1:] if isinstance(step, BotAction)]) for s in stories]
    assert sorted(found) == sorted((s["story"], [a["action"] for a in s["actions"]]) for s in expected)


def test_public_test_stories_count_as_in_rasa(shared):
    folder = shared / "rasa/public"
    with (folder / "SOURCES.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if "/tests/" in row["file"]]
    assert len(rows) == 3
    for row in rows:
        stories = load_stories(folder / row["file"]).stories
        steps = [step for story in stories for step in story.steps]
        counts = [
            len(stories),
            sum(isinstance(step, UserTurn) for step in steps),
            sum(isinstance(step, BotAction) and not step.implied for step in steps),
            sum(isinstance(step, StoryEvent) and step.kind == "slot" for step in steps),
        ]
        assert counts == [int(row[key]) for key in ("blocks", "user_steps", "action_steps", "slot_events")]
