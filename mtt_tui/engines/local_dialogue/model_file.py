"""The dialogue model file: versioned JSON in gzip, whose checksum reveals damage."""

import gzip
import json
import zlib
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from mtt_tui.config.folders import newest_file
from mtt_tui.engines.local_dialogue.model import Classifier, DialogueModel
from mtt_tui.engines.local_dialogue.rules import Pattern, RuleStep
from mtt_tui.engines.local_dialogue.states import State
from mtt_tui.engines.local_nlu.config import DialogueSettings
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import Domain, Slot

FORMAT_VERSION = 1
SUFFIX = ".mtt-dialogue"

_KIND = "mtt dialogue model"
_REMEDY = "Make one with `mtt train core`."
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def save_dialogue_model(model: DialogueModel) -> bytes:
    document = {
        "kind": _KIND,
        "format": FORMAT_VERSION,
        "settings": asdict(model.settings),
        "domain": _domain_json(model.domain),
        "rules": [asdict(rule) for rule in model.rules],
        "memory": [(window, sorted(actions.items())) for window, actions in sorted(model.memory.items())],
        "classifier": model.classifier and [model.classifier.actions, model.classifier.weights],
    }
    # YAML reads an unquoted date as a date, which JSON lacks.
    return gzip.compress(json.dumps(document, default=str).encode("ascii"), compresslevel=6, mtime=0)


def load_dialogue_model(path: Path) -> DialogueModel:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"the model cannot be read ({error.strerror}). {_REMEDY}", path) from error
    try:
        document = json.loads(gzip.decompress(content))
        if document["kind"] != _KIND:
            raise ValueError("another kind of file")
        _check_version(document["format"], path)
        return _model(document)
    except _DAMAGE as error:
        foreign = "this is not a dialogue model of mtt's built-in baseline."
        cause = "the model file is damaged." if path.suffix == SUFFIX else foreign
        raise InputError(f"{cause} {_REMEDY}", path) from error


def dialogue_model_at(path: Path) -> Path:
    """`path` itself, or the newest model in it if it is a folder."""
    if not path.is_dir():
        return path
    if not (newest := newest_file(path, f"*{SUFFIX}")):
        raise InputError(f"this folder holds no {SUFFIX} file. {_REMEDY}", path)
    return newest


def _check_version(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"the model has format {version}, from a newer mtt; this one reads format {FORMAT_VERSION}. "
            "Upgrade mtt, or train the model again with `mtt train core`.",
            path,
        )


def _domain_json(domain: Domain) -> Json:
    """Without the raw document, whose responses the model has no use for."""
    return {
        "intents": {name: dict(properties) for name, properties in domain.intents.items()},
        "entities": domain.entities,
        "slots": {name: asdict(slot) for name, slot in domain.slots.items()},
        "actions": domain.actions,
        "forms": dict(domain.forms),
        "store_entities_as_slots": domain.store_entities_as_slots,
    }


def _model(document: Json) -> DialogueModel:
    return DialogueModel(
        _domain(document["domain"]),
        DialogueSettings(**document["settings"]),
        tuple(map(_rule, document["rules"])),
        {tuple(map(_state, window)): Counter(dict(actions)) for window, actions in document["memory"]},
        Classifier(*document["classifier"]) if document["classifier"] else None,
    )


def _domain(stored: Json) -> Domain:
    slots = {
        name: Slot(**slot | {"values": tuple(slot["values"]), "mappings": tuple(slot["mappings"])})
        for name, slot in stored["slots"].items()
    }
    return Domain(
        intents=stored["intents"],
        entities=tuple(stored["entities"]),
        slots=slots,
        actions=tuple(stored["actions"]),
        forms={name: tuple(required) for name, required in stored["forms"].items()},
        store_entities_as_slots=stored["store_entities_as_slots"],
    )


def _rule(stored: Json) -> RuleStep:
    patterns = tuple(Pattern(**pattern) for pattern in stored["patterns"])
    return RuleStep(patterns, stored["action"], stored["conversation_start"])


def _state(stored: Json) -> State:
    action, intent, entities, slots, form = stored
    return State(action, intent, tuple(entities), tuple((name, feature) for name, feature in slots), form)
