"""From what the user named (a size, a hub id or a folder) to a folder that faster-whisper can load."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mtt_tui.config.folders import cache_folder
from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.extras import require_extra
from mtt_tui.model.errors import InputError

DEFAULT_SIZE = "base"
SIZES = (
    *("tiny", "base", "small", "medium", "large-v2", "large-v3", "large-v3-turbo"),
    *("tiny.en", "base.en", "small.en", "medium.en"),
)

_OFFLINE = (
    "Or run mtt on a machine that can download it, copy the model from that machine's cache "
    "(~/.cache/mtt/whisper/ on Linux), and give --asr-engine local=FOLDER."
)
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_READY_FILES = ("config.json", "tokenizer.json", "model.bin")
_READY_EXTRAS = ("vocabulary.json", "vocabulary.txt", "preprocessor_config.json")
_ORIGINAL_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "model.safetensors",
)


@dataclass(frozen=True, slots=True)
class Model:
    label: str
    folder: Path
    """In CTranslate2's form."""


def prepare_model(target: str | None, progress: Progress = no_progress) -> Model:
    """Downloads and converts only what the cache lacks."""
    target = target or DEFAULT_SIZE
    if target in SIZES:
        return Model(f"Whisper {target}", _from_hub(f"openai/whisper-{target}", progress))
    path = Path(target).expanduser() if target.startswith("~/") else Path(target)
    if path.is_dir():
        return Model(f"Whisper, from {path.resolve().name}/", _from_folder(path, progress))
    if _HUB_ID.fullmatch(target) and not path.parent.is_dir():
        return Model(f"Whisper {target}", _from_hub(target, progress))
    raise InputError(
        f"{target} is not a Whisper model. Give a folder that holds one, a hub id such as "
        f"openai/whisper-small, or a size: {', '.join(SIZES)}."
    )


def _from_hub(repository: str, progress: Progress) -> Path:
    return _cached(repository.replace("/", "--"), partial(_fetch, repository, progress), progress)


def _from_folder(folder: Path, progress: Progress) -> Path:
    if (folder / "model.bin").is_file():
        _require(_READY_FILES, folder, folder)
        return folder
    _require(_ORIGINAL_FILES, folder, folder)
    stats = [(folder / name).stat() for name in _ORIGINAL_FILES]
    identity = repr((folder.resolve(), [(stat.st_size, stat.st_mtime_ns) for stat in stats]))
    key = hashlib.sha256(identity.encode()).hexdigest()[:16]
    return _cached(f"folder-{key}", partial(_convert, folder, folder, progress), progress)


def _cached(name: str, build: Callable[[Path], Path], progress: Progress) -> Path:
    """`build` takes a work folder and returns the model that it made there. Only a whole one gets `name`."""
    from filelock import FileLock, Timeout

    folder = cache_folder() / "whisper" / name
    if folder.is_dir():
        return folder
    work = folder.with_name(f"{name}.partial")
    try:
        work.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name(f"{name}.lock"))
        while not folder.is_dir():
            try:
                with lock.acquire(timeout=1):
                    if not folder.is_dir():
                        _build_in(work, build, folder)
            except Timeout:
                progress("Waiting for another mtt to prepare the speech model", None)
    except OSError as error:
        cause = f"The speech model cannot be stored ({error.strerror})"
        raise InputError(f"{cause}. Set MTT_CACHE to a folder with room for it.", folder.parent) from None
    return folder


def _build_in(work: Path, build: Callable[[Path], Path], folder: Path) -> None:
    shutil.rmtree(work, ignore_errors=True)  # A killed run may have left one.
    work.mkdir()
    try:
        build(work).rename(folder)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _fetch(repository: str, progress: Progress, work: Path) -> Path:
    from mtt_tui.engines.hub import download

    files = work / "download"
    download(repository, ["config.json"], files, progress, _OFFLINE)
    _require(("config.json",), files, repository)
    if _is_original(files, repository):
        download(repository, _ORIGINAL_FILES[1:], files, progress, _OFFLINE)
        _require(_ORIGINAL_FILES, files, repository)
        return _convert(files, repository, progress, work)
    download(repository, _READY_EXTRAS + _READY_FILES[1:], files, progress, _OFFLINE)
    _require(_READY_FILES, files, repository)
    return files


def _convert(source: Path, origin: Path | str, progress: Progress, work: Path) -> Path:
    require_extra("speech", "Converting a speech model", "ml_dtypes")
    from mtt_tui.engines.whisper.convert import convert

    progress("Converting the speech model", None)
    converted = work / "converted"
    converted.mkdir()
    try:
        convert(source, converted)
    except OSError:
        raise
    except Exception as error:  # safetensors and tokenizers raise bare exceptions for damaged files.
        cause = f"These files are damaged, or not a Whisper model ({type(error).__name__}: {error})"
        raise InputError(f"{cause}. Fetch them again, or name another model.", origin) from None
    return converted


def _is_original(folder: Path, origin: str) -> bool:
    """Whether `config.json` is that of the published weights. CTranslate2's names no model type."""
    try:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
    except (ValueError, AttributeError):
        raise InputError("Its config.json is not a model's. Check the name, and any proxy.", origin) from None
    if kind not in (None, "whisper"):
        raise InputError(f"This is a {kind} model. Name a Whisper model.", origin)
    return kind is not None


def _require(names: tuple[str, ...], folder: Path, origin: Path | str) -> None:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise InputError(
            f"The Whisper model lacks {', '.join(missing)}. Give a whole one, as mtt's cache holds it "
            "(with model.bin) or as it is published (with model.safetensors).",
            origin,
        )
