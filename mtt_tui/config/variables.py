"""`${NAME}` in a setting: a secret by reference, from the environment or the user's own secrets file."""

import os
import re
from pathlib import Path

from mtt_tui.config.folders import config_folder
from mtt_tui.formats.syntax.toml import read_toml, update_toml
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import register_secret

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def secrets_file() -> Path:
    return config_folder() / "secrets.toml"


def expand_variables(value: Json, source: Path | None = None) -> Json:
    if isinstance(value, str):
        return VARIABLE.sub(lambda match: register_secret(_look_up(match[1], source)), value)
    if isinstance(value, dict):
        return {name: expand_variables(item, source) for name, item in value.items()}
    if isinstance(value, list):
        return [expand_variables(item, source) for item in value]
    return value


def save_secret(name: str, secret: str) -> None:
    path = secrets_file()
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    path.touch(mode=0o600)
    update_toml(path, (name,), secret)


def _look_up(name: str, source: Path | None) -> str:
    value = os.environ.get(name)
    if not value and secrets_file().is_file():
        value = read_toml(secrets_file()).get(name)
    if not value:
        raise InputError(f"${{{name}}} is not set. Export it, or add it to {secrets_file()}.", source)
    return str(value)
