"""Reads a training config of the built-in baseline: YAML that says `engine: local`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from yaml import MappingNode, Node

from mtt_tui.engines.local_nlu.settings import MINILM, TrainingSettings
from mtt_tui.formats.yaml_nodes import compose_yaml, fields, line_of, scalar, to_python
from mtt_tui.model.errors import InputError

FORMAT_VERSION = 1
_KEYS = ("engine", "format", "language", "intents")
_INTENT_KEYS = ("embeddings", "cost")
_LEAST_COST, _MOST_COST = 0.001, 1000


def read_local_config(text: str, path: Path) -> TrainingSettings:
    root = compose_yaml(text, path)
    _check_kind(fields(root, path), path)
    config = _section(root, _KEYS, path)
    intents = _section(config.get("intents"), _INTENT_KEYS, path)
    settings = TrainingSettings(
        language=_language(config.get("language"), path),
        embeddings=_embeddings(intents.get("embeddings"), path),
    )
    return replace(settings, intent_cost=_cost(intents["cost"], path)) if "cost" in intents else settings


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
