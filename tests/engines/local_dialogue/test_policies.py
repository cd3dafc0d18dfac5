import pytest

from mtt_tui.engines.local_dialogue.model import train_dialogue
from mtt_tui.engines.local_nlu.config import DialogueSettings
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.dataset import Bot, StorySet
from mtt_tui.model.stories import LISTEN, BotAction, Domain, Rule, Slot, Story, StoryEvent, UserTurn
from tests.benchmarks.local_dialogue import reproduction

DOMAIN = Domain(
    intents={"ping": {"triggers": "pong"}, "plain": {"use_entities": []}},
    slots={"member": Slot("bool"), "note": Slot("text", influences_conversation=False)},
    forms={"form": ()},
)
IN_FORM = "*book form @form"


def steps(script, listens=True):
    """`*intent+entity`, `action`, `slot=value`, `@form`, `@` for no form, and `!` for a rejection."""
    result = []
    for word in script.split():
        if word[0] == "*":
            intent, *entities = word[1:].split("+")
            result += [BotAction(LISTEN)] * listens
            result.append(UserTurn(intent, entities=tuple(Annotation(name, "") for name in entities)))
        elif word[0] == "@":
            result.append(StoryEvent("active_loop", word[1:] or None))
        elif word == "!":
            result.append(StoryEvent("action_execution_rejected", "form"))
        else:
            result.append(StoryEvent("slot", *word.split("=")) if "=" in word else BotAction(word))
    return tuple(result)


def rule(script, when="", **options):
    return Rule(script, steps(script, listens=False), steps(when), **options)


def bot(stories=(), rules=()):
    paths = tuple(Story(script, steps(f"{script} {LISTEN}")) for script in stories)
    return Bot(DOMAIN, StorySet(None, "yaml", paths, tuple(rules)))


def asker(stories=(), rules=(), max_history=5, classifier=False):
    model = train_dialogue(bot(stories, rules), DialogueSettings(max_history, classifier))

    def ask(script):
        choice = model.predict(steps(script))
        return f"{choice.action} by {choice.policy}"

    return ask


RULES = (
    rule("*hi hello"),
    rule("*hi welcome_back", when="member=true"),
    rule("*hi+name hello_you"),
    rule("*start intro", conversation_start=True),
    rule("*wait moment", wait_for_user_input=False),
    rule("offer *yes done"),
    rule("*yes what"),
    rule("*book form @form", when="@"),
    rule("form @ submit", when="@form"),
)
UNKNOWN = "action_default_fallback by fallback"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("*hi", "hello by rules"),
        ("*hi hello", "action_listen by rules"),
        ("member=true *hi", "welcome_back by rules"),
        ("member=false *hi", "hello by rules"),
        ("*hi+name", "hello_you by rules"),
        ("*start", "intro by rules"),
        ("*hi hello *start", UNKNOWN),
        ("*wait moment", UNKNOWN),
        ("*other offer *yes", "done by rules"),
        ("*yes", "what by rules"),
        ("*ping", "pong by rules"),
        ("*ping pong", "action_listen by rules"),
        ("*restart", "action_restart by rules"),
        (IN_FORM, "action_listen by form"),
        (f"{IN_FORM} *hi", "form by form"),
        (f"{IN_FORM} *hi !", "hello by rules"),
        (f"{IN_FORM} *hi ! hello", "form by form"),
        (f"{IN_FORM} *hi ! hello !", "action_listen by rules"),
        (f"{IN_FORM} *hi ! hello form", "action_listen by form"),
        (f"{IN_FORM} *book !", UNKNOWN),
        (f"{IN_FORM} *inform form @", "submit by rules"),
    ],
)
def test_rules_and_forms(script, expected):
    assert asker(rules=RULES)(script) == expected


def test_a_rule_beats_a_story():
    assert asker(["*hi other"], RULES)("*hi") == "hello by rules"


def test_a_forms_questions_are_not_part_of_the_history():
    ask = asker([f"{IN_FORM} @ confirm *yes booked"])
    assert ask(f"{IN_FORM} *inform form *inform form @ confirm *yes") == "booked by memory"


def test_max_history_decides_what_can_be_told_apart():
    stories = ["*a ask *yes after_a", "*b ask *yes after_b"]
    assert asker(stories, max_history=2)("*b ask *yes") == "after_b by memory"
    choice = train_dialogue(bot(stories), DialogueSettings(max_history=1)).predict(steps("*b ask *yes"))
    assert [(r.intent, r.confidence) for r in choice.ranking] == [("after_a", 0.5), ("after_b", 0.5)]


def test_only_what_the_domain_lets_steer_does():
    ask = asker(["*q look member=true yes", "*q look member=false no", "*plain fine"])
    assert ask("*q look note=x member=false") == "no by memory"
    assert ask("*plain+name") == "fine by memory"
    assert ask("*q+name") == UNKNOWN


def test_a_story_may_begin_in_the_middle_of_a_conversation():
    assert asker(["*a first *b second", "*c third"])("*c third *a first *b") == "second by memory"


def test_the_classifier_answers_what_no_story_shows():
    stories = ["*a ask *yes done", "*b other"]
    assert asker(stories)("*b+name") == UNKNOWN
    assert asker(stories, classifier=True)("*b+name") == "other by classifier"
    assert asker(["*b other"], classifier=True)("*b+name") == "other by classifier"


def test_runners_up_follow_a_certain_choice():
    choice = train_dialogue(bot(["*a one", "*b two"]), DialogueSettings()).predict(steps("*a"))
    assert choice.ranking[0].intent == "one"
    assert {reading.intent for reading in choice.ranking[1:]} == {"two", LISTEN}


def test_a_retrieval_action_is_predicted_by_its_base_name():
    assert asker(["*faq/pets utter_faq/pets"])("*faq/hours") == "utter_faq by memory"


def test_ambiguous_stories_are_counted():
    stories = ["*a one", "*a two", "*hi other", "*b fine"]
    assert reproduction(bot(stories, RULES), DialogueSettings()) == (4, 2, 1, [])
