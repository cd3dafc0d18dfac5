"""The body of `POST /model/train`, in the form that each version of Rasa takes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields
from mtt_tui.model.errors import InputError

# Through these a config would bring in data of its own, which may be the very data that is held out.
_NOT_FROM_CONFIG = ("importers", "imports", "nlu", "stories", "rules")
# In a file that is all ASCII, Rasa decodes whatever looks like an escape, even the `\u` of `C:\users`.
_NOT_ASCII = "# \u00b7\n"
_TEXT, _MAPPING = "tag:yaml.org,2002:str", "tag:yaml.org,2002:map"
_NEVER_FOLD = 2**30


def json_request(config: str, data: Mapping[str, str]) -> dict[str, Any]:
    """For 1.x, which takes each file whole, under its name."""
    return {"json": {"config": _document(_config_keys(config)), **data, "force": True}}


def yaml_request(config: str, data: Mapping[str, str], augmentation: int | None = None) -> dict[str, Any]:
    """For 2.x and 3.x, which take one document with the keys of all the files."""
    merged = _config_keys(config)
    for name, text in data.items():
        for key, node in _keys(text, name).items():
            merged[key] = _joined(merged[key], node, key) if key in merged else node
    # 2.x passes over a file of a later version. Without one, each Rasa assumes its own.
    merged.pop("version", None)
    return {
        "content": (_NOT_ASCII + _document(merged)).encode(),
        "headers": {"Content-Type": "application/x-yaml"},
        "params": {"force_training": "true"}
        | ({} if augmentation is None else {"augmentation": str(augmentation)}),
    }


def _config_keys(config: str) -> dict[str, Node]:
    return {key: node for key, node in _keys(config, "config").items() if key not in _NOT_FROM_CONFIG}


def _keys(text: str, name: str) -> dict[str, Node]:
    return fields(compose_yaml(text, Path(name)), Path(name))


def _joined(first: Node, second: Node, key: str) -> Node:
    if isinstance(first, SequenceNode) and isinstance(second, SequenceNode):
        return SequenceNode(first.tag, first.value + second.value)
    if isinstance(first, MappingNode) and isinstance(second, MappingNode):
        return _mapping(fields(first, Path(key)) | fields(second, Path(key)))
    if key == "version" or not first.value or not second.value:
        return first if first.value else second
    raise InputError(f"`{key}` is in two of the files that Rasa is to train on. Keep it in one.")


def _mapping(keys: Mapping[str, Node]) -> MappingNode:
    return MappingNode(
        _MAPPING, [(ScalarNode(_TEXT, key), node) for key, node in keys.items()], flow_style=False
    )


def _document(keys: Mapping[str, Node]) -> str:
    """From nodes, so each scalar stays plain or quoted: Rasa fills in `${NAME}` only in plain ones."""
    return yaml.serialize(_mapping(keys), Dumper=yaml.CSafeDumper, allow_unicode=True, width=_NEVER_FOLD)
