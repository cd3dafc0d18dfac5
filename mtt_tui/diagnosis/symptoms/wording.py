"""A symptom, the faults that it is made of, and what each kind says."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mtt_tui.diagnosis.asked import Positions
from mtt_tui.formats.audio import flaws
from mtt_tui.model.annotations import Json

SYMPTOM = "symptom"
THRESHOLD_ADVICE = "choose a threshold with mtt report --by confidence"
VOCABULARY_ADVICE = "the recogniser's vocabulary: mtt improve tries that"
EXAMPLES_LISTED = 6
LONGEST_QUOTE = 40
NEVER_SEEN = "Never seen in training"
FOLLOWING = "These entities should come right with the intent"
LATER = "Later errors in the same turn, assumed to go with it"


@dataclass(frozen=True, slots=True)
class Cause:
    """A symptom or a root cause, as a row of the one list. Its texts are not yet safe to display."""

    kind: str
    sentence: str
    advice: str
    positions: Positions
    fixes: int
    """How many cases would pass if this alone were fixed."""
    details: tuple[str, ...] = ()
    evidence: str = SYMPTOM
    """Else, for a root cause, `proven` or `likely`."""


class Pattern(NamedTuple):
    """What failures can share. `wording` has a sentence for each kind, with a place for each subject."""

    kind: str
    subjects: tuple[str, ...] = ()


class Fault(NamedTuple):
    """One thing that is wrong with one case. It ends up in exactly one symptom."""

    position: int
    symptom: Pattern
    example: str = ""
    narrower: Pattern | None = None
    """A more exact account, which is taken if it recurs."""
    note: str = ""
    """The heading under which the symptom's details list `example`, if not the kind's usual one."""


class SymptomWording(NamedTuple):
    sentence: str
    advice: str
    heading: str = "Examples"


WORDINGS = {
    "intent_confused": SymptomWording(
        "{0} is taken for {1}", "Add samples that tell the two apart, or merge them if they mean the same."
    ),
    "intent_swallows": SymptomWording(
        "{0} swallows other intents",
        "Narrow its training samples, and move out any that belong to other intents.",
        "Taken from",
    ),
    "intent_scatters": SymptomWording(
        "{0} is taken for many other intents",
        "Give it more varied samples, or split it if it covers several things.",
        "Taken for",
    ),
    "nlu_fallback": SymptomWording(
        "Messages in scope are rejected as {0}",
        "Add samples like these, or lower the engine's fallback threshold.",
        "Expected",
    ),
    "under_threshold": SymptomWording(
        "The right intent is under the threshold of {0}",
        f"Add samples like these, or {THRESHOLD_ADVICE}.",
        "Expected",
    ),
    "under_fallback": SymptomWording(
        "The right intent is under FallbackClassifier's threshold",
        f"Add samples like these, or {THRESHOLD_ADVICE}.",
        "Expected",
    ),
    "entities_swapped": SymptomWording(
        "{0} and {1} are swapped", "Add samples with both, in either order, and with each one alone."
    ),
    "entity_confused": SymptomWording(
        "{0} is taken for {1}", "Add samples whose context tells the two apart, and check their labels."
    ),
    "entity_missed": SymptomWording("{0} is missed", "Add samples that have these values in sentences."),
    "entity_extra": SymptomWording(
        "{0} is given where none is expected",
        "Annotate it if the engine is right; if not, add samples with these words left plain.",
    ),
    "wrong_span": SymptomWording(
        "{0} starts or ends in the wrong place", "Mark its edges the same way in training and in the truth."
    ),
    "extra_word": SymptomWording(
        "{0} takes in the extra {1}", "Keep these words outside it in training, or add an adjudication rule."
    ),
    "dropped_word": SymptomWording(
        "{0} leaves out {1}", "Keep these words inside it in training, or add an adjudication rule."
    ),
    "wrong_value": SymptomWording(
        "{0} gets the wrong value", "Check its values and synonyms against the truth."
    ),
    "wrong_mapping": SymptomWording(
        "{0} reads {1} as {2}", "Correct the value that this literal maps to, or add an adjudication rule."
    ),
    "unmapped": SymptomWording(
        "{0} does not map {1} to {2}", "Add this literal as a synonym, or add an adjudication rule."
    ),
    "wrong_field": SymptomWording(
        "{0} has the wrong {1}", "Check how this field is resolved, and that the truth writes it that way."
    ),
    "misheard": SymptomWording(
        "ASR mishears {0}", f"Teach NLU what is heard, or add it to {VOCABULARY_ADVICE}.", "Heard"
    ),
    "inserted": SymptomWording(
        "ASR adds {0}", "Listen to the clips: the transcription may leave it out.", "Heard"
    ),
    "misheard_entity": SymptomWording(
        "ASR mishears values of {0}", f"Add the entity's values to {VOCABULARY_ADVICE}.", "Heard"
    ),
    "asr_formatting": SymptomWording(
        "NLU trips on how ASR writes the right words",
        "Train NLU on text with the recogniser's numbers, capitals and punctuation.",
        "Heard",
    ),
    **{
        f"clip_{flaw}": SymptomWording(flaws.flaw_sentence(flaw).rstrip("."), remedy, "Clips")
        for flaw, (_, remedy) in flaws.WORDINGS.items()
    },
    "asr_silent": SymptomWording(
        "ASR hears nothing", "Check the clips' volume, channel and encoding.", "Clips"
    ),
    "asr_error": SymptomWording(
        "ASR gave no answer: {0}", "Put that right, then ask again with mtt resume.", "Clips"
    ),
    "server_error": SymptomWording(
        "NLU gave no answer: {0}", "Put that right, then ask again with mtt resume."
    ),
    "bot_error": SymptomWording(
        "The bot gave no answer: {0}", "Put that right, then ask again with mtt resume.", "Stories"
    ),
    "action_confused": SymptomWording(
        "{0} is taken for {1}",
        "Add a story or rule for this context, or check the slots that tell the two apart.",
        "After",
    ),
    "missing_listen": SymptomWording(
        "The bot goes on with {0} where it should listen",
        "Add the action to the test story, or end the turn here in the training stories.",
        "After",
    ),
    "extra_listen": SymptomWording(
        "The bot listens where it should go on with {0}",
        "Add a story or rule that goes on, or take the action out of the test story.",
        "After",
    ),
    "wrong_response": SymptomWording(
        "The response {0} is taken for {1}", "Add samples that tell the two questions apart.", "After"
    ),
    "misread_turn": SymptomWording(
        "{0}: {1}", "Add samples like this sentence, or correct its labels in the stories."
    ),
    "action_failed": SymptomWording("{0}", "Look at the action server and its log.", "After"),
    **{
        f"turn_{blame}": SymptomWording("At {0}: {1}", advice, "In")
        for blame, advice in {
            "nlu": "Add samples like this message.",
            "dialogue": "If the intent is right, add a story or rule for this context. If not, add samples.",
            "action": "Correct the action or the response. If it changed on purpose, accept the new reply.",
            "wrong": "Read the transcript. With the bot's tracker, mtt could say what is at fault.",
        }.items()
    },
    "speaker": SymptomWording(
        "Speaker {0} fails more often than the rest",
        "Look at this speaker's cases for noise, an accent or a way of phrasing.",
    ),
}

# The sentence for what is left of a kind once a narrower cause has been taken out of it.
_REMAINDERS = {
    "wrong_span": "{0} has other wrong edges",
    "wrong_value": "{0} gets other wrong values",
    "misheard_entity": "ASR mishears other values of {0}",
}


def sentence(symptom: Pattern, *, remainder: bool = False) -> str:
    pattern = (remainder and _REMAINDERS.get(symptom.kind)) or WORDINGS[symptom.kind].sentence
    return pattern.format(*symptom.subjects)


def details(symptom: Pattern, faults: Iterable[Fault]) -> tuple[str, ...]:
    """One line for each heading, with its commonest examples."""
    usual = WORDINGS[symptom.kind].heading
    examples: dict[str, Counter[str]] = defaultdict(Counter)
    for fault in faults:
        if fault.example:
            examples[fault.note][fault.example] += 1
    notes = sorted(examples, key=lambda note: (note in (FOLLOWING, LATER), note != NEVER_SEEN, note))
    return tuple(f"{note or usual}: {commonest(examples[note])}" for note in notes)


def instead(got: Json, expected: Json) -> str:
    return f"{quoted(got)} instead of {quoted(expected)}"


def quoted(value: Json) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = text if len(text) <= LONGEST_QUOTE else f"{text[: LONGEST_QUOTE - 1]}…"
    return f'"{text}"' if isinstance(value, str) else "nothing" if value is None else text


def commonest(examples: Counter[str], most: int = EXAMPLES_LISTED) -> str:
    top = examples.most_common(most)
    text = ", ".join(example if count == 1 else f"{example} ×{count:,}" for example, count in top)
    return f"{text} and {len(examples) - len(top):,} more" if len(examples) > len(top) else text
