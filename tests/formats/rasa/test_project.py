import json
from pathlib import Path

import pytest

from mtt_tui.formats.rasa.domain import domain_from_json, load_domain
from mtt_tui.formats.rasa.project import find_project, find_test_stories, load_bot
from mtt_tui.model.errors import InputError
from tests.formats.samples import write

DOMAIN = """\
version: "3.1"
intents: [greet, {inform: {use_entities: []}}]
entities: [size]
slots:
  size: {type: categorical, values: [big, small], mappings: [{type: from_entity, entity: size}]}
  note: {type: text, influence_conversation: false, mappings: []}
forms:
  order_form: {required_slots: [size]}
responses:
  utter_greet: [text: Hello]
  utter_faq/pets: [text: Yes]
"""
STORY = "## hello\n* greet\n  - utter_greet\n"


def messages(outcome):
    return [(problem["line"], problem["message"]) for problem in outcome.json["problems"]]


def test_a_domain_folder_is_merged():
    write("domain/a.yml", DOMAIN)
    write("domain/more/b.yml", "intents: [greet, bye]\nactions: [action_look]\nslots:\n")
    domain = load_domain(Path("domain"))
    assert domain.intents == {"greet": {}, "inform": {"use_entities": []}, "bye": {}}
    assert set(domain.actions) == {"action_look", "utter_greet", "utter_faq/pets", "utter_faq", "order_form"}
    assert domain.forms == {"order_form": ("size",)}
    assert domain_from_json(domain.raw) == domain


@pytest.mark.parametrize(
    ("forms", "required"), [("[f]", ()), ("{f: {a: []}}", ("a",)), ("{f: {required_slots: {a: []}}}", ("a",))]
)
def test_older_domains(forms, required):
    slots = "slots:\n  a: {type: unfeaturized}\n  b: {type: text, auto_fill: false}\n"
    domain = load_domain(write("domain.yml", f"{slots}forms: {forms}\ntemplates: {{utter_a: [hi]}}\n"))
    assert domain.slots["a"].mappings == ({"type": "from_entity", "entity": "a"},)
    assert (domain.slots["a"].influences_conversation, domain.slots["b"].mappings) == (False, ())
    assert (domain.forms, domain.actions) == ({"f": required}, ("utter_a", "f"))


@pytest.mark.parametrize(("answer", "bot"), [("", "ferry"), ("rasa-1.10", "public/helpdesk-1x")])
def test_a_servers_domain_is_its_files(shared, answer, bot):
    recorded = json.loads((shared / "rasa/recorded" / answer / "domain_json.json").read_text())
    served, written = (
        domain_from_json(recorded["response"]["json"]),
        load_domain(shared / "rasa" / bot / "domain.yml"),
    )
    assert (served.slots, served.forms, set(served.actions)) == (
        written.slots,
        written.forms,
        set(written.actions),
    )


def test_a_projects_parts_are_found():
    domain = write("bot/domain.yml", DOMAIN)
    write("bot/data/stories.md", STORY)
    with pytest.raises(InputError, match=r"looked in .*tests"):
        find_test_stories(Path("bot"))
    tests = write("bot/tests/conversation_tests.md", STORY)
    assert (find_project(tests), find_test_stories(Path("bot"))) == (Path("bot"), tests)
    write("bot/tests/test_more.md", STORY)
    assert find_test_stories(Path("bot")) == tests.parent
    bot = load_bot(domain, Path("bot"))
    assert (len(bot.stories.stories), bot.nlu) == (1, None)


def test_check_names_what_the_domain_lacks(mtt):
    write("domain.yml", DOMAIN)
    steps = '* gret{"sise": 1}\n- utter_gret\n- slot{"colour": 1}\n- form{"name": "order_from"}\n'
    outcome = mtt("check", write("tests/s.md", f"## a\n{steps}- action_restart\n"), "--json")
    assert messages(outcome) == [
        (2, "the intent 'gret' is not in the domain. Did you mean 'greet'?"),
        (2, "the entity 'sise' is not in the domain. Add it there, or correct the name."),
        (3, "the action 'utter_gret' is not in the domain. Did you mean 'utter_greet'?"),
        (4, "the slot 'colour' is not in the domain. Add it there, or correct the name."),
        (5, "the form 'order_from' is not in the domain. Did you mean 'order_form'?"),
    ]


@pytest.mark.parametrize(("slot", "lines"), [("note", [5]), ("size", [])])
def test_duplicates_differ_in_nothing_that_a_policy_sees(mtt, slot, lines):
    write("other.yml", DOMAIN)
    text = "".join(
        f'## s\n* greet\n- slot{{"{slot}": "{size}"}}\n- utter_greet\n' for size in ("big", "small")
    )
    outcome = mtt("check", write("s.md", text), "--domain", "other.yml", "--json")
    assert (outcome.json["stories"], [line for line, _ in messages(outcome)]) == (2, lines)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "## intent:greet\n- hi\n" + STORY),
        (
            "a.yml",
            "nlu:\n- intent: greet\n  examples: '- hi'\nstories:\n- story: a\n  steps: [intent: greet]\n",
        ),
    ],
)
def test_a_file_of_both_kinds_counts_both(mtt, name, text):
    outcome = mtt("check", write(name, text))
    assert "1 case, 1 intent, 0 entities, 1 story, names not checked (no domain), 0 errors" in outcome.out


def test_a_project_is_checked_whole(mtt):
    write("domain.yml", DOMAIN.replace("[size]}", "[sizes]}"))
    for name in ("data/stories.md", "tests/test_a.md", "results/failed_stories.md"):
        write(name, STORY)
    for place, stories in ((".", 2), ("domain.yml", 0)):
        outcome = mtt("check", place, "--json")
        (message,) = (message for _, message in messages(outcome) if "not in the domain" in message)
        assert (outcome.status, outcome.json["stories"]) == (0, stories)
        assert "needs the slot 'sizes'" in message


def test_stories_that_nothing_starts_are_an_error(mtt):
    assert mtt("check", write("s.md", "## a\n> nowhere\n* greet\n- utter_greet\n")).status == 2


@pytest.mark.parametrize(("written", "kind"), [("Text", "text"), ("", "text"), ("my.OwnSlot", "my.OwnSlot")])
def test_slot_types(written, kind):
    assert load_domain(write("domain.yml", f"slots:\n  a:\n    type: {written}\n")).slots["a"].type == kind


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"```yaml\n{DOMAIN}```\n", "Remove the ```"),
        (DOMAIN.replace("version: ", "version:\xa0"), "no-break"),
    ],
    ids=["fence", "no-break space"],
)
def test_yaml_copied_from_a_web_page_names_the_cause(mtt, text, words):
    assert words in messages(mtt("check", write("domain.yml", text), "--json"))[0][1]
