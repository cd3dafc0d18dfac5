"""The names under which a column is known: mtt's own, common ones, and those that `--columns` gives."""

import re
import shlex
from collections.abc import Mapping, Sequence
from functools import lru_cache

from mtt_tui.formats.reading import named_columns
from mtt_tui.model.cases import TRANSCRIBED
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import did_you_mean

PREDICTED, CONFIDENCE, PREDICTED_ENTITIES = "predicted_intent", "nlu_confidence", "predicted_entities"

ROLES = {
    "text": "transcription",
    "intent": "intent",
    "entities": "annotation",
    "audio": "codedWvnm",
    "speaker": "speaker",
    "predicted": PREDICTED,
    "confidence": CONFIDENCE,
    "predicted_entities": PREDICTED_ENTITIES,
    "heard": TRANSCRIBED,
}
"""From the words of `--columns` to the truth table's columns."""

# Each column's own name comes first, and wins where a file has several of these.
SURE_NAMES = {
    "speaker": ("speaker", "speakerid"),
    "codedWvnm": ("codedwvnm", "audio", "audiofile", "wav"),
    "transcription": ("transcription", "transcript", "utterance", "utterances", "text", "sentence", "phrase"),
    "annotation": ("annotation", "annotations", "entities"),
    "intent": ("intent", "expectedintent", "intentname", "label", "goldintent", "goldenintent", "trueintent"),
}
# Those of an engine's answers, which a case keeps among its other columns. Here too the first wins.
ANSWER_NAMES = {
    PREDICTED: (
        "predictedintent", "predicted", "prediction", "predictedlabel", "predictednode", "predictedclass",
        "predintent", "predlabel", "pred", "ypred", "intentprediction", "intentpredicted", "detectedintent",
        "matchedintent", "topintent", "topscoringintent",
    ),
    CONFIDENCE: (
        "nluconfidence", "confidence", "intentconfidence", "predictedconfidence", "predictionconfidence",
        "topconfidence", "confidencescore", "predictednodescore", "predictedscore", "predscore",
        "intentscore", "probability", "conf", "score",
    ),
    PREDICTED_ENTITIES: ("predictedentities", "predentities", "detectedentities", "detectedentity"),
    TRANSCRIBED: (
        "predtext", "heard", "hypothesis", "asrtext", "asroutput", "asrtranscript", "recognizedtext",
        "recognisedtext",
    ),
}  # fmt: skip
CLIP_NAMES = ("filename", "wavfilename")
"""Hugging Face's and DeepSpeech's. They count only where they hold audio files."""
_NOUNS = {
    "transcription": "transcription|transcript|text|utterance|sentence",
    "intent": "intent|intentname|intentlabel|label|class|category",
    "annotation": "entities|annotations?",
}
_TRUE = "expected|true|gold|golden|truth|groundtruth|gt|reference|ref"
_MAYBE_TRUE = "actual|real|target|corrected|annotated|human|manual|verified"
_BARE_TRUTH = ("groundtruth", "truth", "gt", "gold", "expected", "ytrue")
# These also name other things, so one counts only where nothing else could be meant.
_LIKELY_NAMES = {
    "transcription": (
        "query", "question", "message", "input", "example", "instruction", "request", "utt",
        "userquery", "userinput", "usermessage", "userutterance", "inputtext",
    ),
    "intent": (
        "category", "class", "labels", "intents", "labeltext", "labelname", "intentlabel", "classname",
        "categoryname", "classlabel", "goldlabel",
    ),
}  # fmt: skip

Choice = Mapping[str, str | int]
"""By truth column: its name in the file, or its position from 0."""


def simple(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def sure_columns(cells: Sequence[str]) -> dict[str, int]:
    names = [simple(cell) for cell in cells]
    found = {column: [name for name in known if name in names] for column, known in SURE_NAMES.items()}
    return {column: names.index(present[0]) for column, present in found.items() if present}


def likely_positions(cells: Sequence[str], column: str) -> list[int]:
    declared = [at for at, cell in enumerate(cells) if says_it_is_true(cell, column)]
    return declared[:1] or [at for at, cell in enumerate(cells) if simple(cell) in _LIKELY_NAMES[column]]


def says_it_is_true(cell: str, column: str) -> bool:
    """`expected_intent`, `label_true`. `intent_correct` is a verdict, so that word counts only in front."""
    noun = _NOUNS[column]
    return bool(re.fullmatch(f"(?:{_TRUE}|correct)(?:{noun})|(?:{noun})(?:{_TRUE})", simple(cell)))


def is_bare_truth(cell: str, column: str) -> bool:
    """`ground_truth` does not say of what. Beside intents, a `reference` is more likely a ticket's number."""
    return simple(cell) in _BARE_TRUTH or (column == "transcription" and simple(cell) in ("reference", "ref"))


def may_be_true(cell: str, column: str) -> bool:
    """The `actual` intent is the truth to some teams, and the model's answer to others."""
    noun = _NOUNS[column]
    return bool(re.fullmatch(f"(?:{_MAYBE_TRUE})(?:{noun})|(?:{noun})(?:{_MAYBE_TRUE})", simple(cell)))


def chosen() -> Choice:
    """What `--columns` says now."""
    return _parsed(named_columns() or "")


def is_by_number(choice: Choice) -> bool:
    return bool(choice) and all(isinstance(name, int) for name in choice.values())


def chosen_positions(cells: Sequence[str], choice: Choice) -> dict[str, int]:
    """Of the chosen columns that these cells have."""
    found = {column: _position(cells, name) for column, name in choice.items()}
    return {column: at for column, at in found.items() if at is not None}


def format_choice(choice: Choice) -> str:
    """As `--columns` takes it."""
    written = {column: name + 1 if isinstance(name, int) else name for column, name in choice.items()}
    return ",".join(f"{role}={written[column]}" for role, column in ROLES.items() if column in written)


def as_flag(choice: Choice) -> str:
    return f"--columns {shlex.quote(format_choice(choice))}"


def choice_of(cells: Sequence[str], positions: Mapping[str, int]) -> Choice:
    """By name, or by number where the name would not lead back to its column."""
    names = {column: cells[at].strip() for column, at in positions.items()}
    return {
        column: name if simple(name) and not re.search(r"^\d+$|[=\r\n]", name) and _once(cells, name) else at
        for (column, name), at in zip(names.items(), positions.values(), strict=True)
    }


def _once(cells: Sequence[str], name: str) -> bool:
    return sum(simple(cell) == simple(name) for cell in cells) == 1


def _position(cells: Sequence[str], name: str | int) -> int | None:
    if isinstance(name, int):
        return name if name < len(cells) else None
    for form in (str.strip, simple):
        if form(name) and form(name) in (names := [form(cell) for cell in cells]):
            return names.index(form(name))
    return None


@lru_cache(maxsize=8)
def _parsed(written: str) -> Choice:
    choice: dict[str, str | int] = {}
    # A name may hold a comma.
    for part in re.split(r",(?=[^,=]*=)", written.strip(", ")) if written.strip() else ():
        role, _, name = (each.strip() for each in part.partition("="))
        if not name:
            raise InputError(f"--columns cannot read {part!r}. Write it like text=query,intent=topic.")
        if (column := ROLES.get(role.lower())) is None:
            roles = f"The roles are {', '.join(ROLES)}.{did_you_mean(role, ROLES)}"
            raise InputError(f"--columns has no role {role!r}. Write ROLE=NAME. {roles}")
        place = int(name) - 1 if re.fullmatch("[0-9]{1,6}", name) else name
        if place == -1:
            raise InputError("--columns counts from 1. Give each column's number, or its name.")
        if column in choice or place in choice.values():
            raise InputError(f"--columns gives {role if column in choice else name!r} twice. Keep one.")
        choice[column] = place
    return choice
