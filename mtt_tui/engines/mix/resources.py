"""Settings that name one resource or several: wordsets, DLMs and builtins, with their weights."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from mtt_tui.config.spec import EngineSpec
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.syntax.strict_json import parse_json
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError

Resource = dict[str, Json]


class Resources:
    def __init__(self, settings: Mapping[str, Json], spec: EngineSpec) -> None:
        self._settings = settings
        self._spec = spec

    def names(self, setting: str) -> list[str]:
        names = self._listed(setting)
        if not all(isinstance(name, str) for name in names):
            raise InputError(f"`{setting}` must be text, or a list of texts.", self._spec.source)
        return list(filter(None, names))

    def references(self, setting: str, kind: str) -> list[Resource]:
        return [reference(kind, uri) for uri in self.names(setting)]

    def wordsets(self, setting: str) -> list[Resource]:
        return [inline(_wordset(self._spec.path(name))) for name in self.names(setting)]

    def weighted(self, resources: list[Resource], setting: str) -> list[Resource]:
        """One weight serves them all; none leaves it to the server."""
        weights = self._listed(setting)
        if not resources or not weights:
            return resources
        if not all(type(weight) in (int, float) and 0 <= weight <= 1 for weight in weights):
            raise InputError(
                f"`{setting}` must be a number from 0 to 1, or a list of them.", self._spec.source
            )
        if len(weights) == 1:
            weights *= len(resources)
        if len(weights) != len(resources):
            cause = f"`{setting}` has {len(weights)} weights for {len(resources)} resources"
            raise InputError(f"{cause}. Give one for all, or one for each.", self._spec.source)
        return [{**item, "weightValue": weight} for item, weight in zip(resources, weights, strict=True)]

    def _listed(self, setting: str) -> list[Json]:
        value = self._settings[setting]
        return [] if value is None else list(value) if isinstance(value, list) else [value]


def reference(kind: str, uri: str) -> Resource:
    return {"externalReference": {"type": kind, "uri": uri}}


def inline(wordset: Json) -> Resource:
    return {"inlineWordset": json.dumps(wordset, ensure_ascii=False)}


def fingerprint(set_up: Json) -> str:
    return hashlib.sha256(json.dumps(set_up, sort_keys=True).encode()).hexdigest()[:12]


def _wordset(path: Path) -> Json:
    wordset = parse_json(read_text(path).text, path)
    if not isinstance(wordset, dict):
        raise InputError('This is not a wordset. Write it like {"CITY": [{"literal": "Oslo"}]}.', path)
    return wordset
