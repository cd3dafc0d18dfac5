"""A small bot with no fault, and faults to plant in it, each with the exit statuses of Rasa 3.6.21.

`python -m tests.benchmarks.validate_parity` checks these statuses against Rasa itself.
"""

from typing import NamedTuple

COMMANDS = ((), ("--fail-on-warnings",), ("stories",), ("stories", "--fail-on-warnings"))
"""What follows `data validate`."""
# The status of each command in turn.
FINE, WARNING, ERROR = (0, 0, 0, 0), (0, 1, 0, 0), (1, 1, 0, 0)
CONFLICT, UNREADABLE = (0, 1, 0, 1), (1, 1, 1, 1)

DOMAIN, NLU, STORIES, RULES = "domain.yml", "data/nlu.yml", "data/stories.yml", "data/rules.yml"
CONFIG = "config.yml"
BOT = {
    CONFIG: "recipe: default.v1\nassistant_id: bakery\nlanguage: en\npolicies:\n- name: RulePolicy\n",
    DOMAIN: """\
version: "3.1"
intents:
- greet
- order
- thank:
    use_entities: []
- bye
- faq
entities:
- bread
- town:
    roles: [home, work]
- mood:
    influence_conversation: false
slots:
  loaf:
    type: categorical
    values: [rye, spelt]
    mappings:
    - type: from_entity
      entity: bread
  paid:
    type: bool
    mappings:
    - type: custom
  weight:
    type: float
    max_value: 5
    mappings:
    - type: custom
  street:
    type: text
    influence_conversation: false
    mappings:
    - type: from_text
      conditions:
      - active_loop: order_form
forms:
  order_form:
    required_slots:
    - street
actions:
- action_bake
responses:
  utter_hello:
  - text: Hello.
  utter_welcome:
  - text: Any time.
  utter_bye:
  - text: Goodbye.
  utter_faq/hours:
  - text: From six.
""",
    NLU: """\
version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - good morning
- intent: order
  examples: |
    - a [rye](bread) loaf
- intent: thank
  examples: |
    - thanks
- intent: bye
  examples: |
    - see you
- intent: faq/hours
  examples: |
    - when do you open
""",
    STORIES: """\
version: "3.1"
stories:
- story: an order
  steps:
  - intent: greet
  - action: utter_hello
  - intent: order
  - action: order_form
  - active_loop: order_form
  - active_loop: null
  - action: action_bake
  - intent: thank
  - action: utter_welcome
""",
    RULES: """\
version: "3.1"
rules:
- rule: leave
  steps:
  - intent: bye
  - action: utter_bye
- rule: questions
  steps:
  - intent: faq
  - action: utter_faq
""",
}


class Fault(NamedTuple):
    statuses: tuple[int, ...]
    changes: dict[str, str | None]
    """Files with their new text, or `None` to remove one."""
    said: str = ""
    """A part of what mtt says of it."""
    flags: tuple[str, ...] = ()

    def files(self):
        return {name: text for name, text in (BOT | self.changes).items() if text is not None}


def write_files(files, folder):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def swap(name, old, new):
    assert old in BOT[name]
    return {name: BOT[name].replace(old, new, 1)}


def add(name, text):
    return {name: BOT[name] + text}


def _blocks(kind, told):
    return "".join(
        f"- {kind}: {kind} {number}\n  steps:\n" + "".join(f"  - {{{step}}}\n" for step in steps.split("; "))
        for number, steps in enumerate(told, 1)
    )


def stories(*told):
    """Each is its steps, with `; ` between them."""
    return add(STORIES, _blocks("story", told))


def rules(*told):
    return add(RULES, _blocks("rule", told))


def fork(one, other):
    """Two stories that go different ways after these openings."""
    return stories(f"{one}; action: utter_hello", f"{other}; action: utter_welcome")


def slot_fork(one, other):
    return fork(*(f"intent: order; action: action_bake; slot_was_set: [{slot}]" for slot in (one, other)))


def entity_fork(intent, one, other):
    return fork(*(f"intent: {intent}, entities: [{entity}]" for entity in (one, other)))


_EARLIER = fork("intent: thank; action: action_bake; intent: order", "intent: order")
_LOOP = (
    "intent: thank; action: utter_welcome; checkpoint: again",
    "checkpoint: again; intent: order; action: action_bake; checkpoint: again",
    "checkpoint: again; intent: greet; action: utter_hello",
)
_SPLIT = BOT[DOMAIN].partition("responses:")
_ELSEWHERE = {DOMAIN: None, "parts/a.yml": _SPLIT[0], "parts/b.yml": "".join(_SPLIT[1:])}
_CLASH = _blocks("story", ["intent: greet; action: utter_welcome"])

FAULTS = {
    "none": Fault(FINE, {}),
    # Stories that contradict each other, and those that only seem to
    "two answers": Fault(CONFLICT, add(STORIES, _CLASH), "stories.yml:17: 'story 1' goes on with utter_wel"),
    "one story stops early": Fault(
        CONFLICT, stories("intent: greet; action: utter_hello; action: action_bake"), "waits for the user"
    ),
    "a story twice": Fault(FINE, stories(*["intent: order; action: action_bake"] * 2)),
    "different pasts": Fault(FINE, _EARLIER),
    "different pasts, forgotten": Fault(CONFLICT, _EARLIER, "the last 1 step", ("--max-history", "1")),
    "different pasts, remembered": Fault(FINE, _EARLIER, flags=("--max-history", "3")),
    "no history": Fault(UNREADABLE, {}, "--max-history", ("--max-history", "0")),
    "different openings": Fault(FINE, stories("action: utter_hello", "action: utter_welcome")),
    "a bool steers": Fault(FINE, slot_fork("{paid: true}", "{paid: false}")),
    "a slot does not steer": Fault(CONFLICT, slot_fork("{street: a}", "{street: b}")),
    "two unlisted values": Fault(CONFLICT, slot_fork("{loaf: oat}", "{loaf: corn}")),
    "two listed values": Fault(FINE, slot_fork("{loaf: rye}", "{loaf: spelt}")),
    "floats in range": Fault(FINE, slot_fork("{weight: 1}", "{weight: 2.5}")),
    "floats above the range": Fault(CONFLICT, slot_fork("{weight: 6}", "{weight: 7}")),
    "an entity fills a slot": Fault(FINE, entity_fork("order", "{bread: rye}", "{bread: spelt}")),
    "an entity steers": Fault(FINE, entity_fork("order", "{town: Ely}", "")),
    "an entity's value does not": Fault(CONFLICT, entity_fork("order", "{town: Ely}", "{town: Rye}")),
    "an intent uses no entity": Fault(CONFLICT, entity_fork("thank", "{town: Ely}", "")),
    "an entity without influence": Fault(CONFLICT, entity_fork("order", "{mood: glad}", "")),
    "an unlisted entity": Fault(CONFLICT, entity_fork("order", "{colour: red}", ""), "entity 'colour'"),
    "roles steer": Fault(FINE, entity_fork("order", "{town: a, role: home}", "{town: a, role: work}")),
    "unlisted roles": Fault(CONFLICT, entity_fork("order", "{town: a, role: x}", "{town: a, role: y}")),
    "texts steer": Fault(FINE, fork("user: one loaf", "user: two loaves")),
    "texts beside an intent": Fault(FINE, fork("intent: order, user: one", "intent: order, user: two")),
    "an alternative": Fault(CONFLICT, stories("or: [{intent: greet}, {intent: order}]; action: action_bake")),
    "after a checkpoint": Fault(
        CONFLICT,
        stories(
            "intent: order; action: action_bake; checkpoint: baked",
            "checkpoint: baked; intent: thank; action: utter_hello",
            "checkpoint: baked; intent: thank; action: utter_welcome",
        ),
    ),
    "a cycle": Fault(FINE, stories(*_LOOP)),
    "in a cycle": Fault(CONFLICT, stories(*_LOOP, "checkpoint: again; intent: order; action: utter_hello")),
    "a loose checkpoint": Fault(FINE, stories("intent: greet; action: utter_hello; checkpoint: x"), "'x'"),
    "an unlikely intent": Fault(
        CONFLICT, stories("intent: order; action: action_unlikely_intent"), "cannot be learned"
    ),
    "in a file of tests": Fault(CONFLICT, {"data/test_more.yml": f"stories:\n{_CLASH}"}),
    "in a newer file": Fault(FINE, {"data/new.yml": f'version: "9.0"\nstories:\n{_CLASH}'}, "skips"),
    "in Markdown": Fault(FINE, {"data/old.md": "## old\n* greet\n  - utter_welcome\n"}, "Markdown"),
    "in a second folder": Fault(
        CONFLICT, {"more/s.yml": f"stories:\n{_CLASH}"}, "more/s.yml:", ("--data", "data", "more")
    ),
    # Rules, which Rasa compares only when it trains
    "two rules": Fault(FINE, rules("intent: bye; action: utter_hello"), "rules.yml:11: the rule 'rule 1'"),
    "a rule and a story": Fault(FINE, rules("intent: thank; action: utter_bye"), "stories.yml:13: 'an order"),
    # Intents and responses
    "examples of an unlisted intent": Fault(
        WARNING, add(NLU, "- intent: moan\n  examples: |\n    - too dry\n"), "nlu.yml:21: the intent 'moan'"
    ),
    "an intent without examples": Fault(
        FINE, swap(NLU, "- intent: bye\n  examples: |\n    - see you\n", ""), "domain.yml:7: the intent"
    ),
    "examples in a story alone": Fault(
        FINE,
        swap(NLU, "- intent: bye\n  examples: |\n    - see you\n", "")
        | stories("intent: bye, user: so long; action: utter_bye"),
    ),
    "an unused intent": Fault(FINE, swap(STORIES, "intent: thank", "intent: greet"), "intent 'thank'"),
    "a mistyped intent": Fault(WARNING, stories("intent: gret; action: utter_hello"), "mean 'greet'?"),
    "a built-in intent": Fault(FINE, swap(DOMAIN, "- bye\n", "- bye\n- out_of_scope\n")),
    "an unlisted retrieval intent": Fault(FINE, swap(DOMAIN, "- faq\n", "")),
    "an example of two intents": Fault(WARNING, add(NLU, "    - hello\n"), "nlu.yml:19: 'hello'"),
    "the same but for case": Fault(FINE, add(NLU, "    - Hello\n")),
    "an example twice": Fault(FINE, add(NLU, "    - when do you open\n")),
    "an unused response": Fault(FINE, add(DOMAIN, "  utter_x:\n  - text: x\n"), "domain.yml:53: "),
    "a form's question": Fault(FINE, add(DOMAIN, "  utter_ask_street:\n  - text: Where?\n")),
    "a missing response": Fault(WARNING, stories("intent: order; action: utter_x"), "'utter_x'"),
    "a response that is only listed": Fault(
        WARNING,
        stories("intent: order; action: utter_x") | swap(DOMAIN, "actions:\n", "actions:\n- utter_x\n"),
    ),
    "responses among the data": Fault(
        FINE,
        swap(DOMAIN, "  utter_faq/hours:\n  - text: From six.\n", "")
        | {"data/responses.yml": "responses:\n  utter_faq/hours:\n  - text: From six.\n"},
    ),
    "no retrieval response": Fault(WARNING, swap(DOMAIN, "  utter_faq/hours:\n  - text: From six.\n", "")),
    # Actions, forms and slots
    "an unlisted action": Fault(ERROR, swap(DOMAIN, "action_bake", "action_bakes"), "stories.yml:11: "),
    "in a rule": Fault(ERROR, rules("intent: nlu_fallback; action: action_x"), "rules.yml:14: "),
    "in a story that is never reached": Fault(ERROR, stories("checkpoint: x; action: action_x")),
    "an action of Rasa 1": Fault(ERROR, stories("intent: order; action: action_deactivate_form")),
    "an action of another name": Fault(FINE, stories("intent: order; action: bake"), "action 'bake'"),
    "an unlisted form": Fault(ERROR, swap(STORIES, "loop: order_form", "loop: x_form"), "form 'x_form'"),
    "a form needs an unlisted slot": Fault(
        ERROR, swap(DOMAIN, "    - street\n", "    - street\n    - floor\n"), "domain.yml:42: "
    ),
    "a condition on an unlisted form": Fault(
        ERROR, swap(DOMAIN, "loop: order_form", "loop: x_form"), "domain.yml:37: "
    ),
    "a condition on another's form": Fault(ERROR, swap(DOMAIN, "    - street\n", "    - loaf\n"), "'street'"),
    "an unlisted slot": Fault(FINE, stories("intent: order; slot_was_set: [{x: 1}]"), "slot 'x'"),
    "an unlisted bare slot": Fault(UNREADABLE, stories("intent: order; slot_was_set: [x]"), "slot 'x'"),
    "a mapping of an unlisted entity": Fault(FINE, swap(DOMAIN, "entity: bread", "entity: bun"), "'bun'"),
    "triggers": Fault(ERROR, swap(DOMAIN, "- bye\n", "- bye:\n    triggers: utter_bye\n"), "rule"),
    # A domain that Rasa cannot load
    "no domain": Fault(UNREADABLE, {DOMAIN: None}, "--domain"),
    "an empty domain": Fault(ERROR, {DOMAIN: 'version: "3.1"\n'}),
    "a blank domain": Fault(ERROR, {DOMAIN: ""}, "empty"),
    "a newer domain": Fault(ERROR, swap(DOMAIN, '"3.1"', '"9.0"'), "skips"),
    "a form without slots": Fault(ERROR, swap(DOMAIN, "    - street\n", ""), "write []"),
    "a domain in parts": Fault(FINE, _ELSEWHERE, flags=("-d", "parts")),
    "a mistyped --domain": Fault(FINE, {}, "domain.yml is used", ("--domain", "nowhere.yml")),
    "a mapping of no known type": Fault(ERROR, swap(DOMAIN, "from_text", "from_txt"), "domain.yml:35: "),
    "a mapping without its entity": Fault(ERROR, swap(DOMAIN, "      entity: bread\n", ""), "entity:"),
    "an action listed twice": Fault(ERROR, swap(DOMAIN, "- action_bake\n", "- action_bake\n" * 2), "twice"),
    "an intent listed twice": Fault(ERROR, swap(DOMAIN, "- bye\n", "- bye\n" * 2), "twice"),
    "an intent with a colon": Fault(ERROR, swap(DOMAIN, "- bye\n", "- bye:\n"), "colon"),
    "a slot without mappings": Fault(
        UNREADABLE, swap(DOMAIN, "bool\n    mappings:\n    - type: custom\n", "bool\n"), "mappings:"
    ),
    "a slot of no known type": Fault(UNREADABLE, swap(DOMAIN, "type: bool", "type: boolean"), "'boolean'"),
    "a mistyped key of a slot": Fault(UNREADABLE, swap(DOMAIN, "max_value", "max_val"), "max_value"),
    "a range upside down": Fault(UNREADABLE, swap(DOMAIN, "max_value: 5", "max_value: -5"), "min_value"),
    "a response as bare text": Fault(UNREADABLE, add(DOMAIN, "  utter_x: Hi\n"), "domain.yml:53: "),
    "a response without text": Fault(UNREADABLE, add(DOMAIN, "  utter_x:\n  - image: a.png\n"), "text:"),
    "a response twice": Fault(UNREADABLE, add(DOMAIN, "  utter_bye:\n  - text: x\n"), "twice"),
    "forms as a list": Fault(
        UNREADABLE, swap(DOMAIN, "  order_form:\n    required_slots:\n    - street\n", "- order_form\n")
    ),
    "a version without quotes": Fault(UNREADABLE, swap(DOMAIN, '"3.1"', "3.1"), "quotes"),
    **{
        f"nothing under {section}:": Fault(UNREADABLE, {DOMAIN: f"{_SPLIT[1]}{_SPLIT[2]}{section}:\n"})
        for section in ("intents", "entities", "actions", "slots", "forms")
    },
    # Other files
    "an empty config": Fault(FINE, {CONFIG: ""}),
    "empty sections": Fault(FINE, {"data/more.yml": "nlu:\nstories:\nrules:\n"}),
    "a broken file of another kind": Fault(FINE, {"data/notes.yml": "notes: [\n", "data/ids.json": "[1]"}),
    "broken stories": Fault(UNREADABLE, add(STORIES, "  - action: [\n"), "broken YAML"),
    "a mistyped step": Fault(UNREADABLE, swap(STORIES, "- action: utter_hello", "- acton: utter_hello")),
    "a step without its dash": Fault(UNREADABLE, swap(STORIES, "- action: utter_h", "  action: utter_h")),
    "a story without steps": Fault(FINE, add(STORIES, "- story: later\n"), "'later'"),
    **{
        f"nothing under a step's {key}:": Fault(UNREADABLE, stories(f"{before}{key}: null"), "is empty")
        for before, key in (("", "slot_was_set"), ("", "or"), ("intent: order, ", "entities"))
    },
    "nothing under condition:": Fault(UNREADABLE, add(RULES, "  condition:\n"), "is empty"),
    "a checkpoint in a rule": Fault(UNREADABLE, rules("intent: order; checkpoint: x")),
    "broken markup": Fault(UNREADABLE, add(NLU, '    - [a]{"entity": }\n'), "nlu.yml:19"),
    "examples as a list": Fault(UNREADABLE, swap(NLU, "|\n    - thanks", "\n    - thanks"), "nlu.yml:12"),
    "no data": Fault(FINE, dict.fromkeys((NLU, STORIES, RULES)), "data: "),
    "no config": Fault(UNREADABLE, {CONFIG: None}, "--config"),
    "a broken config": Fault(UNREADABLE, add(CONFIG, "pipeline: [\n"), "config.yml:"),
    "a policy without a name": Fault(UNREADABLE, add(CONFIG, "- max_history: 3\n"), "config.yml:6"),
}
