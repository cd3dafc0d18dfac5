"""The Mix Testing Tool's `config.json`, read as it is."""

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from mtt_tui.config.options import options_from
from mtt_tui.config.spec import ConfigFile, EngineSpec
from mtt_tui.config.variables import VARIABLE
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.syntax.strict_json import parse_json
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.text.display import did_you_mean
from mtt_tui.text.secrets import register_secret, register_url_secrets

Table = dict[str, Json]
Reader = Callable[[Json], Json]
"""Gives a key's value in its proper type, or raises `ValueError` with what it must be."""

ENGINE = "mix"


def _text(value: Json) -> str:
    if not isinstance(value, str):
        raise ValueError("text in quotes")
    register_url_secrets(value)
    return value.strip()


def _flag(value: Json) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false", "1", "0"):
        raise ValueError("true or false")
    return word in ("true", "1")


def _number(value: Json) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError("a number, 0 or more")
    return number


def _whole(value: Json) -> int:
    if not (number := _number(value)).is_integer():
        raise ValueError("a whole number")
    return int(number)


def _table(value: Json) -> Table:
    if not isinstance(value, dict):
        raise ValueError("an object in { }, or null")
    return value


def _flags(value: Json) -> dict[str, bool]:
    return {name: _flag(item) for name, item in _table(value).items()}


def _several(read: Reader) -> Reader:
    return lambda value: [read(item) for item in (value if isinstance(value, list) else [value])]


_TEXTS, _NUMBERS = _several(_text), _several(_number)
_TOP: dict[str, Reader] = {
    **dict.fromkeys(("urls", "credentials", "asr", "nlu"), _table),
    **dict.fromkeys(("language", "ca_file", "proxy"), _text),
    **dict.fromkeys(("description", "log_level"), str),
    "requests_concurrent": _whole,
    "tls": _flag,
}
_URLS: dict[str, Reader] = dict.fromkeys(("oauth", "asr", "nlu"), _text)
_CREDENTIALS: dict[str, Reader] = {
    **dict.fromkeys(("oauth_scopes", "client_id", "client_secret"), _text),
    "oauth_enabled": _flag,
}
_STAGE: dict[str, Reader] = {
    **dict.fromkeys(("timeout", "retry_sleep_s", "rate_limit"), _number),
    **dict.fromkeys(("wordset_path", "wordset_uri"), _TEXTS),
    "retry_count": _whole,
}
_NLU: dict[str, Reader] = {
    **_STAGE,
    **dict.fromkeys(("model_uri", "transport"), _text),
    **dict.fromkeys(("use_asr_results", "nBest", "useEntityF1", "output_full_entity_hierarchy"), _flag),
}
_ASR: dict[str, Reader] = {
    **_STAGE,
    **dict.fromkeys(("topic", "asr_settings_uri", "utterance_detection_mode", "formatting_scheme"), _text),
    **dict.fromkeys(("dlm_uri", "builtins", "wakeup_word"), _TEXTS),
    **dict.fromkeys(("dlm_weight", "builtins_weight"), _NUMBERS),
    **dict.fromkeys(("inline_wordset_weight", "compiled_wordset_weight"), _NUMBERS),
    **dict.fromkeys(("use_speaker_profile", "discard_speaker_adaptation", "real_time"), _flag),
    **dict.fromkeys(("auto_punctuate", "filter_wakeup_word"), _flag),
    **dict.fromkeys(("score_against_mft", "use_character_error_rate"), _flag),
    "speech_detection_sensitivity": _number,
    "utterance_end_silence_ms": _whole,
    "formatting_options": _flags,
}
_OTHER_SPELLINGS = {
    "concurrent_requests": "requests_concurrent",
    "retry_seconds_s": "retry_sleep_s",
    "discard_speaker_adaption": "discard_speaker_adaptation",
}
_CAPS = {"requests_concurrent": 5, "retry_count": 4, "retry_sleep_s": 30}
_DASHBOARD_KEYS = {"oauth_server_url", "asr_endpoint", "nlu_endpoint"}
_OWN_KEY = re.compile(r'"(model_uri|dlm_uri|oauth_enabled|oauth_scopes)"\s*:')


def is_mix_config(path: Path) -> bool:
    """A broken one counts too, so that its fault is reported and no other engine is tested in its place."""
    try:
        text = read_text(path).text
    except InputError:
        return False
    try:
        document = parse_json(text)
    except InputError:
        return bool(_OWN_KEY.search(text))
    return isinstance(document, dict) and _has_stages(document)


def read_mix_config(path: Path) -> ConfigFile:
    document, keys = _document(path), _Keys(path)
    top = keys.read(document, _TOP)
    urls = keys.read(top.get("urls", {}), _URLS, "urls.")
    credentials = keys.read(top.get("credentials", {}), _CREDENTIALS, "credentials.")
    asr = keys.read(top.get("asr", {}), _ASR, "asr.")
    nlu = keys.read(top.get("nlu", {}), _NLU, "nlu.")
    mode = _mode(top, path)
    _check_required(mode, urls, credentials, nlu, path)

    defaults = options_from(
        {
            "mode": mode,
            "nlu_engine": ENGINE,
            "asr_engine": ENGINE,
            "language": top.get("language"),
            "cer": asr.pop("use_character_error_rate", None),
            "n_best": 0 if nlu.pop("nBest", False) else None,
            "use_asr_results": nlu.pop("use_asr_results", None),
        }
    )
    # Entity F1 is always reported, and a truth file may name a chain in full or in part.
    nlu.pop("useEntityF1", None)
    nlu.pop("output_full_entity_hierarchy", None)
    asr["adapt_speakers"] = not asr.pop("discard_speaker_adaptation", True)
    shared = {**credentials, "oauth_url": urls.get("oauth"), **_network(top, path)}
    return ConfigFile(
        path,
        defaults,
        nlu_engines={ENGINE: _engine({**shared, **nlu, "url": urls.get("nlu")}, path)},
        asr_engines={ENGINE: _engine({**shared, **asr, "url": urls.get("asr")}, path)},
        problems=(*read_text(path).warnings, *keys.problems),
    )


class _Keys:
    """Reads the keys of each section, and gathers the warnings. No message quotes a value of the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problems: list[Problem] = []

    def read(self, section: Table, readers: Mapping[str, Reader], prefix: str = "") -> Table:
        values: Table = {}
        for written, given in section.items():
            key = _OTHER_SPELLINGS.get(written, written)
            if key not in readers:
                self._warn(
                    f"The key `{prefix}{written}` is unknown, and ignored.{did_you_mean(key, readers)}"
                )
            elif given not in (None, ""):
                value = self._value(readers[key], given, prefix + written, _CAPS.get(key))
                if values.setdefault(key, value) != value:
                    raise InputError(f"The two spellings of `{prefix}{key}` disagree. Keep one.", self.path)
        return values

    def _value(self, read: Reader, given: Json, name: str, cap: int | None) -> Json:
        try:
            value = read(given)
        except ValueError as wanted:
            raise InputError(f"`{name}` must be {wanted}.", self.path) from None
        if cap is not None and value > cap:
            self._warn(f"`{name}` is lowered to {cap}, the most that the Mix Testing Tool allows.")
            return cap
        return value

    def _warn(self, message: str) -> None:
        self.problems.append(Problem("warning", message, str(self.path)))


def _document(path: Path) -> Table:
    document = parse_json(read_text(path).text, path)
    document = document if isinstance(document, dict) else {}
    for section in (document, document.get("credentials")):
        secret = section.get("client_secret") if isinstance(section, dict) else None
        if isinstance(secret, str) and not VARIABLE.fullmatch(secret):
            register_secret(secret.strip())
    if _DASHBOARD_KEYS & document.keys() and "urls" not in document:
        raise InputError(
            "This is the credentials file of the Mix dashboard, which names no model to test. Copy its "
            "values into `urls` and `credentials` of a Mix Testing Tool config.json (see docs/mix.md).",
            path,
        )
    if not document.keys() & {"urls", "credentials", "asr", "nlu"}:
        raise InputError("This is not a Mix Testing Tool config: it has no `urls`, `asr` or `nlu`.", path)
    return document


def _has_stages(document: Table) -> bool:
    return bool(document.keys() & {"urls", "credentials"} and document.keys() & {"asr", "nlu"})


def _mode(top: Table, path: Path) -> Mode:
    if "asr" in top:
        return Mode.ASR_NLU if "nlu" in top else Mode.ASR
    if "nlu" in top:
        return Mode.NLU
    raise InputError("`asr` and `nlu` are both null or missing, so nothing is tested. Fill in one.", path)


def _check_required(mode: Mode, urls: Table, credentials: Table, nlu: Table, path: Path) -> None:
    needed = {"urls.asr": urls.get("asr")} if mode.uses_asr else {}
    if mode.uses_nlu:
        needed |= {"urls.nlu": urls.get("nlu"), "nlu.model_uri": nlu.get("model_uri")}
    if credentials.get("oauth_enabled", True):
        needed["urls.oauth"] = urls.get("oauth")
        needed |= {f"credentials.{key}": credentials.get(key) for key in ("client_id", "client_secret")}
    if missing := [key for key, value in needed.items() if not value]:
        other = ", or set `credentials.oauth_enabled` to false" if "urls.oauth" in missing else ""
        raise InputError(f"A value is missing. Fill in `{'`, `'.join(missing)}`{other}.", path)


def _network(top: Table, path: Path) -> Table:
    ca_file = top.get("ca_file")
    return {
        "concurrency": top.get("requests_concurrent") or 1,
        "tls": top.get("tls"),
        "proxy": top.get("proxy"),
        "ca_file": ca_file and str(path.absolute().parent / Path(ca_file).expanduser()),
    }


def _engine(settings: Table, path: Path) -> EngineSpec:
    settings["retries"] = settings.pop("retry_count", 2)
    settings["retry_sleep"] = settings.pop("retry_sleep_s", 5)
    settings.setdefault("rate_limit", 2)
    given = {name: value for name, value in settings.items() if value is not None}
    return EngineSpec(ENGINE, settings=given, name=ENGINE, source=path.absolute())
