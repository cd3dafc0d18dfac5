"""Reads the folder that `rasa test` writes: each part's figures, and its cases as far as they are listed."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.syntax.strict_json import parse_json
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, items, line_of, scalar
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

_REPORT = "_report.json"
# Each with the keys of what was expected and of what was predicted.
_CHOICES = {
    "intent": ("intent", "intent_prediction"),
    "response_selection": ("intent_response_key_target", "intent_response_key_prediction"),
}
_NAMES = {"intent": "intents", "response_selection": "responses", "story": "stories"}
_TOTALS = ("micro avg", "macro avg", "weighted avg", "conversation_accuracy")
# It finds entities only in a bot that was trained end to end.
_PASSED_OVER = "TEDPolicy"
_SOURCE = re.compile(r" \([^()]*\.ya?ml\)$")
_PREDICTED = re.compile(r"- \w+: (.*?) +# predicted: (.*)")


class Listed(NamedTuple):
    """A case, by all that the files tell of it. A story has its name alone."""

    text: str
    expected: str = ""


_Answers = list[tuple[Listed, str]]


@dataclass(slots=True)
class ResultPart:
    name: str
    """`intents`, `responses`, `stories`, or an entity extractor's."""
    figures: dict[str, float]
    size: dict[str, int]
    """How much was tested, by label."""
    f1: dict[str, float]
    failed: dict[Listed, list[str]] | None = None
    """With the wrong answers. `None` where the folder does not list them all."""
    passed: set[Listed] | None = None
    unanswered: int = 0
    stale: list[str] = field(default_factory=list)
    """Files that disagree with the report: Rasa leaves those of an earlier test in place."""

    @property
    def is_of_entities(self) -> bool:
        return self.name not in _NAMES.values()


def holds_results(folder: Path) -> bool:
    return folder.is_dir() and any(folder.glob(f"*{_REPORT}"))


def read_results(folder: Path) -> dict[str, ResultPart]:
    stems = {path.name.removesuffix(_REPORT) for path in folder.glob(f"*{_REPORT}")} - {_PASSED_OVER}
    parts: dict[str, ResultPart] = {}
    for stem in sorted(stems, key=lambda stem: (stem == "story", stem not in _CHOICES, stem)):
        with _as_rasa_writes(path := folder / f"{stem}{_REPORT}"):
            report = parse_json(read_text(path).text, path)
            # Rasa writes `{}` where there was nothing to test, and other tools have reports too.
            if not report or (stem not in _NAMES and "weighted avg" not in report):
                continue
            if stem == "story":
                part = _stories(folder, report)
            elif stem in _CHOICES:
                part = _choices(folder, stem, report)
            else:
                part = _entities(folder, stem, report, parts.get("intents"))
        parts[part.name] = part
    return parts


@contextmanager
def _as_rasa_writes(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError("this is not as `rasa test` writes it. Run the test again.", path) from None


def _rows(report: Json) -> dict[str, Json]:
    return {key: row for key, row in report.items() if isinstance(row, dict) and key not in _TOTALS}


def _labelled(name: str, report: Json, figures: dict[str, float]) -> ResultPart:
    rows = _rows(report)
    figures |= {f"{kind} F1": float(report[f"{kind} avg"]["f1-score"]) for kind in ("weighted", "macro")}
    sizes = {label: int(row["support"]) for label, row in rows.items()}
    return ResultPart(name, figures, sizes, {label: float(row["f1-score"]) for label, row in rows.items()})


def _choices(folder: Path, stem: str, report: Json) -> ResultPart:
    # Rasa 1 gives one or the other.
    accuracy = float(report["accuracy"] if "accuracy" in report else report["micro avg"]["recall"])
    part, (wanted, got) = _labelled(_NAMES[stem], report, {"accuracy": accuracy}), _CHOICES[stem]

    def answer(entry: Json) -> tuple[Listed, str]:
        return Listed(str(entry["text"]), str(entry[wanted])), str(entry[got]["name"] or "nothing")

    total = sum(part.size.values())
    right = round(total * accuracy)
    paths = folder / f"{stem}_errors.json", folder / f"{stem}_successes.json"
    _list_cases(part, paths, lambda path: _json_answers(path, answer), (total - right, right))
    return part


def _entities(folder: Path, extractor: str, report: Json, intents: ResultPart | None) -> ResultPart:
    def answer(entry: Json) -> tuple[Listed, str]:
        text = str(entry["text"])
        own = [found for found in entry["predicted_entities"] if found.get("extractor") in (extractor, None)]
        return Listed(text, _mentions(text, entry["entities"])), _mentions(text, own)

    part, paths = (
        _labelled(extractor, report, {}),
        [f"{extractor}_{end}.json" for end in ("errors", "successes")],
    )
    # The report counts tokens, so it tells only whether a list should be empty.
    average = report.get("micro avg", report["weighted avg"])
    counts = 0 if report.get("accuracy", average["f1-score"]) == 1 else None, None if average["recall"] else 0
    _list_cases(
        part, (folder / paths[0], folder / paths[1]), lambda path: _json_answers(path, answer), counts
    )
    if part.passed is None or part.failed is None:
        return part
    # A text with no entities, in which none was found, is listed only under its intent.
    if intents and intents.passed is not None and intents.failed is not None:
        listed = {case.text for case in (*part.passed, *part.failed)}
        texts = {case.text for case in (*intents.passed, *intents.failed)}
        part.passed |= {Listed(text, _mentions(text, [])) for text in texts - listed}
    else:
        part.passed = None
    return part


def _mentions(text: str, entities: Json) -> str:
    def mention(entity: Json) -> str:
        label = ".".join(str(entity[key]) for key in ("entity", "group", "role") if entity.get(key))
        return f"{label}={text[entity['start'] : entity['end']]}"

    return ", ".join(sorted(map(mention, entities))) or "no entity"


def _stories(folder: Path, report: Json) -> ResultPart:
    counts = report["conversation_accuracy"]
    total, right = int(counts["total"]), int(counts["correct"])
    # The steps show whether the stories, and what was checked of them, are alike. `None` counts predictions.
    steps = {label: int(row["support"]) for label, row in _rows(report).items() if label != "None"}
    part = ResultPart("stories", {"stories passed": right / total} if total else {}, {"": total} | steps, {})
    part.unanswered = int(counts.get("unanswered", 0))
    paths = folder / "failed_test_stories.yml", folder / "successful_test_stories.yml"
    _list_cases(part, paths, _story_answers, (total - right, right))
    return part


def _list_cases(
    part: ResultPart,
    paths: tuple[Path, Path],
    read: Callable[[Path], _Answers],
    counts: tuple[int | None, int | None],
) -> None:
    """`paths` and `counts` are of the errors, then of the successes."""

    def whole(path: Path, count: int | None) -> _Answers | None:
        found = read(path) if path.exists() else None
        if found is not None and count not in (None, len(found)):
            part.stale.append(path.name)
            found = None
        return [] if count == 0 else found

    wrong, right = map(whole, paths, counts)
    if wrong is not None:
        part.failed = {}
        for case, answer in sorted(wrong):
            part.failed.setdefault(case, []).append(answer)
    if right is not None:
        # Repeats of a text and the paths of a story cannot be told apart, so they fail together.
        part.passed = {case for case, _ in right}.difference(part.failed or ())


def _json_answers(path: Path, answer: Callable[[Json], tuple[Listed, str]]) -> _Answers:
    with _as_rasa_writes(path):
        return [answer(entry) for entry in parse_json(read_text(path).text, path)]


def _story_answers(path: Path) -> _Answers:
    text = read_text(path).text
    stories, lines = items(fields(compose_yaml(text, path), path).get("stories")), text.split("\n")
    starts = [line_of(story) for story in stories]
    answers = []
    for story, start, end in zip(stories, starts, [*starts[1:], len(lines)], strict=False):
        name = _SOURCE.sub("", scalar(fields(story, path).get("story")))
        wrong = filter(None, map(_PREDICTED.search, lines[start:end]))
        told = "; ".join(_wrong_step(*step.groups()) for step in wrong)
        answers.append((Listed(name), told or "Rasa marks no step"))
    return answers


def _wrong_step(expected: str, predicted: str) -> str:
    """For a turn, Rasa writes the predicted intent, a colon, and the text with the entities found."""
    got, _, text = predicted.partition(": ")
    return f"other entities in “{text}”" if text and got == expected else f"{got} instead of {expected}"
