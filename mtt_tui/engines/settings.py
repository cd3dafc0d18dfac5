"""The settings that an engine takes. The app's set-up form and the checks of `mtt.toml` both read these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mtt_tui.config.options import OPTIONS
from mtt_tui.config.spec import EngineSpec
from mtt_tui.config.variables import expand_variables
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import did_you_mean
from mtt_tui.text.secrets import register_secret, register_url_secrets

_TYPE_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", dict: "a table"}


@dataclass(frozen=True, slots=True)
class Setting:
    name: str
    help: str
    type: type = str
    """`object` for a value that the engine checks itself."""
    default: Json = None
    required: bool = False
    secret: bool = False
    advanced: bool = False
    """Left out of the app's form."""


def settings_from_options(engine: str) -> tuple[Setting, ...]:
    """The run options that are declared as a `setting_of` this engine."""
    return tuple(
        Setting(each.name, each.help, each.kind.setting_type, advanced=True)
        for each in OPTIONS.values()
        if each.setting_of == engine
    )


PRICE_SETTINGS = (
    Setting("input_price", "what a million input tokens cost", float, advanced=True),
    Setting("cached_input_price", "the same for cached ones; default: input_price", float, advanced=True),
    Setting("output_price", "what a million output tokens cost", float, advanced=True),
    Setting("request_price", "what one request costs", float, advanced=True),
)
COMMON_SETTINGS = (
    *settings_from_options("*"),
    Setting("retry_sleep", "seconds before the first retry; it doubles each time", float, advanced=True),
    *PRICE_SETTINGS,
)


def read_settings(spec: EngineSpec, declared: Sequence[Setting], target_name: str | None) -> dict[str, Json]:
    """Every declared setting, checked, with variables filled in and secrets registered."""
    given = dict(spec.settings)
    if spec.target is not None and target_name:
        given[target_name] = spec.target
    values = {}
    for setting in (*COMMON_SETTINGS, *declared):
        value = expand_variables(given.get(setting.name, setting.default), spec.source)
        if value in (None, "") and setting.required:
            flag = f", or after = as in {spec.kind}=..." if setting.name == target_name else ""
            raise InputError(
                f'The engine "{spec.title}" needs `{setting.name}`: {setting.help}.'
                f" Give it in mtt.toml{flag}",
                spec.source,
            )
        values[setting.name] = None if value is None else _checked(spec, setting, value)
    return values


def unknown_settings(given: Mapping[str, Json], declared: Sequence[Setting]) -> list[str]:
    """A sentence for each setting that the engine does not take."""
    names = [setting.name for setting in (*COMMON_SETTINGS, *declared)]
    return [
        f"The setting `{name}` is unknown, and ignored.{did_you_mean(name, names)}"
        for name in given
        if name not in names
    ]


def _checked(spec: EngineSpec, setting: Setting, value: Json) -> Json:
    if isinstance(value, str):
        register_url_secrets(value)
        if setting.secret:
            register_secret(value)
    accepted = (int, float) if setting.type is float else setting.type
    numeric = setting.type in (int, float)
    if not isinstance(value, accepted) or (numeric and isinstance(value, bool)):
        wanted = _TYPE_NAMES.get(setting.type, f"a {setting.type.__name__}")
        raise InputError(f'`{setting.name}` of the engine "{spec.title}" must be {wanted}.', spec.source)
    if numeric and not float(value) >= 0:  # type: ignore[arg-type]
        raise InputError(f'`{setting.name}` of the engine "{spec.title}" must be 0 or more.', spec.source)
    return value
