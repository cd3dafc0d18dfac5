"""Reads a training config of the built-in baseline: YAML that says `engine: local`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from yaml import MappingNode, Node

from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, line_of, scalar, to_python
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError
from mtt_tui.text.language import language_code

MOST_HISTORY = 100
FORMAT_VERSION = 1
_KEYS = ("engine", "format", "language", "intents", "dialogue")
_INTENT_KEYS = ("embeddings", "cost")
_DIALOGUE_KEYS = ("max_history", "classifier")
_LEAST_COST, _MOST_COST = 0.001, 1000
ALGORITHM_VERSION = 7
"""Raise it whenever the same data would give another model, so that cached models are not reused."""
MINILM = "all-MiniLM-L6-v2"
SUFFIX = ".mtt-model"


@dataclass(frozen=True, slots=True)
class DialogueSettings:
    max_history: int = 5
    """How many states the memory and the classifier see. Each action, a listen included, makes one."""
    classifier: bool = True


@dataclass(frozen=True, slots=True)
class TrainingSettings:
    language: str | None = None
    """`None` takes the training file's own."""
    intent_cost: float = 1.0
    """The SVM's C: higher fits the samples more closely."""
    embeddings: str | None = None
    """`MINILM` adds that model's sentence vectors to the intent features."""

    def language_for(self, dataset: Dataset) -> str:
        return language_code(self.language or dataset.language)


def read_local_config(text: str, path: Path) -> TrainingSettings:
    """Its NLU settings. A mistake in any section is refused."""
    config = _sections(text, path)
    _dialogue(config.get("dialogue"), path)
    intents = _section(config.get("intents"), _INTENT_KEYS, path)
    settings = TrainingSettings(
        language=_language(config.get("language"), path),
        embeddings=_embeddings(intents.get("embeddings"), path),
    )
    return replace(settings, intent_cost=_cost(intents["cost"], path)) if "cost" in intents else settings


def with_minilm(settings: TrainingSettings) -> str:
    """The text of a config that adds the embeddings to these settings."""
    language = f"language: {settings.language}\n" if settings.language else ""
    cost = f"  cost: {settings.intent_cost:g}\n" if settings.intent_cost != 1 else ""
    return f"engine: local\n{language}intents:\n  embeddings: {MINILM}\n{cost}"


def read_dialogue_config(text: str, path: Path) -> DialogueSettings:
    return _dialogue(_sections(text, path).get("dialogue"), path)


def _sections(text: str, path: Path) -> dict[str, Node]:
    root = compose_yaml(text, path)
    _check_kind(fields(root, path), path)
    return _section(root, _KEYS, path)


def _check_kind(config: dict[str, Node], path: Path) -> None:
    if scalar(engine := config.get("engine")) != "local":
        message = "a config for the built-in baseline says `engine: local`; one for Rasa has no `engine`."
        raise InputError(message, path, line_of(engine) if engine else None)
    if (version := config.get("format")) and scalar(version) != str(FORMAT_VERSION):
        message = f"this mtt reads only configs of format {FORMAT_VERSION}. Upgrade mtt."
        raise InputError(message, path, line_of(version))


def _section(node: Node | None, keys: Sequence[str], path: Path) -> dict[str, Node]:
    """Its settings, without the null ones. A misspelt one is refused, as it would train another model."""
    choices = ", ".join(keys)
    if node and not isinstance(node, MappingNode):
        raise InputError(f"settings are expected here, as `name: value`, of: {choices}.", path, line_of(node))
    given = fields(node, path)
    for key, value in given.items():
        if key not in keys:
            raise InputError(f"`{key}` is not a setting here. Choose from: {choices}.", path, line_of(value))
    return {key: value for key, value in given.items() if to_python(value, path) is not None}


def _language(node: Node | None, path: Path) -> str | None:
    if node and not scalar(node)[:2].isalpha():
        raise InputError("`language` must be a code such as en or fr-CA.", path, line_of(node))
    return scalar(node) or None


def _embeddings(node: Node | None, path: Path) -> str | None:
    if node and scalar(node) != MINILM:
        raise InputError(f"`embeddings` must be {MINILM}, or be left out.", path, line_of(node))
    return scalar(node) or None


def _cost(node: Node, path: Path) -> float:
    cost = to_python(node, path)
    if type(cost) not in (int, float) or not _LEAST_COST <= cost <= _MOST_COST:
        raise InputError(f"`cost` must be a number from {_LEAST_COST} to {_MOST_COST}.", path, line_of(node))
    return float(cost)


def _dialogue(node: Node | None, path: Path) -> DialogueSettings:
    given = _section(node, _DIALOGUE_KEYS, path)
    settings = DialogueSettings(**{key: to_python(value, path) for key, value in given.items()})
    if type(settings.max_history) is not int or not 1 <= settings.max_history <= MOST_HISTORY:
        message = f"`max_history` must be a whole number from 1 to {MOST_HISTORY}."
        raise InputError(message, path, line_of(given["max_history"]))
    if type(settings.classifier) is not bool:
        raise InputError("`classifier` must be true or false.", path, line_of(given["classifier"]))
    return settings
