"""From `NAME[=TARGET]`, `--model` and the other engine flags to an `EngineSpec`."""

from dataclasses import replace
from pathlib import Path

from mtt_tui.config.folders import newest_file
from mtt_tui.config.layers import Layers, Role
from mtt_tui.config.options import OPTIONS
from mtt_tui.config.spec import EngineSpec
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import register_url_secrets


def choose_engine(role: Role, layers: Layers) -> EngineSpec:
    options = layers.options
    model = options.model if role == "nlu" else None
    choice = options.nlu_engine if role == "nlu" else options.asr_engine
    name, _, target = (choice or ("rasa" if model and is_rasa_model(model) else "local")).partition("=")
    register_url_secrets(choice or "")
    engine = replace(layers.named_engines(role).get(name) or EngineSpec(name), target=target or None)
    if model and engine.kind == "local":
        if options.train:
            raise InputError("--train and --model both say which model to test. Give one of them.")
        engine = replace(engine, target=str(model.absolute()))
    elif model and engine.kind != "rasa":
        raise InputError(f'The engine "{engine.title}" takes no --model. Leave one of the two out.')
    own = ("*", f"{role}.{engine.kind}")
    flags = {name: getattr(options, name) for name, option in OPTIONS.items() if option.setting_of in own}
    given = {flag: _as_setting(flag, value) for flag, value in flags.items() if value is not None}
    return replace(engine, settings={**engine.settings, **given})


def is_rasa_model(path: Path) -> bool:
    """A Rasa archive, or a folder whose newest model is one."""
    if path.is_dir():
        path = newest_file(path, "*.tar.gz", "*.mtt-model") or path
    return path.name.endswith((".tar.gz", ".tgz"))


def _as_setting(flag: str, value: object) -> object:
    if not isinstance(value, Path):
        return value
    # `--rasa rasa3` may be a command on PATH.
    return str(value if flag == "rasa" and not value.exists() else value.absolute())
