"""A Rasa domain of 1.x, 2.x or 3.x, from its files or from a server."""

import re
from pathlib import Path

from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.files import files_below
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import base_intent
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import LISTEN, Domain, Slot

NOT_IN_RASA_3 = ("action_deactivate_form", "action_send_text")
"""Built into other versions than 3.6."""
BUILT_IN_ACTIONS = (
    *NOT_IN_RASA_3,
    LISTEN,
    "action_restart",
    "action_session_start",
    "action_default_fallback",
    "action_deactivate_loop",
    "action_revert_fallback_events",
    "action_default_ask_affirmation",
    "action_default_ask_rephrase",
    "action_two_stage_fallback",
    "action_unlikely_intent",
    "action_back",
    "action_extract_slots",
    "...",
)
BUILT_IN_INTENTS = ("nlu_fallback", "restart", "back", "session_start", "out_of_scope")
BUILT_IN_SLOTS = (
    "requested_slot",
    "session_started_metadata",
    "knowledge_base_listed_objects",
    "knowledge_base_last_object",
    "knowledge_base_last_object_type",
)
_SECTIONS = ("intents", "entities", "slots", "actions", "forms", "responses", "templates")
_SECTION = re.compile(rf"""^["']?({"|".join(_SECTIONS)}|session_config)["']? *:""", re.MULTILINE)
_SUFFIXES = (".yml", ".yaml")
_SLOT_CLASS = re.compile(r"rasa[\w.]*\.(\w+)Slot")


def load_domain(path: Path) -> Domain:
    """The files of a folder are merged."""
    from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, line_of, to_json

    merged: dict[str, Json] = {}
    for file in domain_files(path):
        for key, node in fields(compose_yaml(file.text, file.path), file.path).items():
            if key in ("slots", "forms", "responses"):
                fields(node, file.path)  # Refuses a name that is given twice.
            try:
                _merge(merged, key, to_json(node, file.path))
            except InputError as error:
                raise InputError(error.problem.message, file.path, line_of(node)) from None
    if not merged.keys() & set(_SECTIONS):
        raise InputError(
            "no domain is here: no intents:, slots: or responses:. Name the bot's domain.yml.", path
        )
    try:
        return domain_from_json(merged)
    except InputError as error:
        raise InputError(error.problem.message, path) from None


def is_domain_file(path: Path) -> bool:
    """By its content. Responses alone do not make one, since NLU files have them too."""
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return False
    return bool(set(_SECTION.findall(read_text(path).text)) - {"responses"})


def domain_from_json(data: Json) -> Domain:
    """A domain's document, or a server's `/domain` answer. Raises `InputError`, without a place."""
    if not isinstance(data, dict):
        raise InputError("the domain is not a mapping. Check that it comes from Rasa.")
    intents, entities, slots, actions, forms, responses, templates = (
        _named(key, data.get(key)) for key in _SECTIONS
    )
    answers = [*responses, *templates]
    # `utter_faq/pets` brings the retrieval action `utter_faq` with it.
    names = (*actions, *answers, *map(base_intent, answers), *forms)
    fills = not _is_version_3(data, slots)
    return Domain(
        intents={name: _mapping(details) for name, details in intents.items()},
        entities=tuple(entities),
        slots={name: _slot(name, _mapping(details), fills) for name, details in slots.items()},
        actions=tuple(dict.fromkeys(names)),
        forms={name: _required_slots(name, _mapping(details)) for name, details in forms.items()},
        store_entities_as_slots=_mapping(data.get("config")).get("store_entities_as_slots") is not False,
        raw=data,
    )


def domain_files(path: Path) -> list[TextFile]:
    if not path.is_dir():
        return [read_text(path)]
    return [file for file in map(read_text, files_below(path, _SUFFIXES)) if _SECTION.search(file.text)]


def details_of(domain: Domain, section: str) -> dict[str, dict[str, Json]]:
    """Each name of a section, with all that is written under it."""
    return {name: _mapping(details) for name, details in _named(section, domain.raw.get(section)).items()}


def is_for_rasa_3(domain: Domain) -> bool:
    return _is_version_3(dict(domain.raw), details_of(domain, "slots"))


def _merge(merged: dict[str, Json], key: str, value: Json) -> None:
    if value is None or key in ("nlu", "stories", "rules"):
        return
    named = _named(key, value) if key in _SECTIONS else {}
    earlier = merged.setdefault(key, value)
    if earlier is value or key not in _SECTIONS:
        return
    both = _named(key, earlier)
    both |= {name: details for name, details in named.items() if both.get(name) is None}
    as_list = [name if details is None else {name: details} for name, details in both.items()]
    merged[key] = as_list if isinstance(earlier, list) else both


def _named(key: str, section: Json) -> dict[str, Json]:
    """A section by name, whether it is a mapping or a list of names and mappings."""
    if section is None or isinstance(section, dict):
        return section or {}
    if not isinstance(section, list) or any(isinstance(item, list) for item in section):
        raise InputError(f"{key}: must hold a list or a mapping of names. Put each on a line of its own.")
    named: dict[str, Json] = {}
    for item in section:
        if item is not None:
            named |= item if isinstance(item, dict) else {str(item): None}
    return named


def _mapping(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def _is_version_3(data: dict[str, Json], slots: dict[str, Json]) -> bool:
    return str(data.get("version")).startswith("3") or any("mappings" in _mapping(s) for s in slots.values())


def _slot(name: str, details: dict[str, Json], auto_fills: bool) -> Slot:
    kind = str(details.get("type") or "text")
    if built_in := _SLOT_CLASS.fullmatch(kind):
        kind = built_in[1].replace("Boolean", "bool")
    # A custom type is the path of a class.
    kind = kind if "." in kind else kind.lower()
    mappings = [mapping for mapping in _list(details.get("mappings")) if isinstance(mapping, dict)]
    if auto_fills and details.get("auto_fill") is not False:
        mappings = [{"type": "from_entity", "entity": name}]
    influences = kind not in ("unfeaturized", "any") and details.get("influence_conversation") is not False
    return Slot(
        kind, influences, details.get("initial_value"), tuple(_list(details.get("values"))), tuple(mappings)
    )


def _list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def _required_slots(name: str, form: dict[str, Json]) -> tuple[str, ...]:
    """Early 2.x puts the slots straight below the form."""
    slots = form.get("required_slots", {key: None for key in form if key != "ignored_intents"})
    return tuple(_named(f"{name}: required_slots", slots))
