"""The model file: a zip of the model's parts, with a manifest that gives the version and their hash."""

import hashlib
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from mtt_tui.config.folders import newest_file
from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.local_nlu.config import SUFFIX
from mtt_tui.engines.local_nlu.model import NluModel
from mtt_tui.engines.local_nlu.model_parts import PART_NAMES, from_parts, to_parts
from mtt_tui.model.errors import InputError

FORMAT_VERSION = 2
"""Format 2 adds `fine` and `sparse`, so a model of format 1 reads as one with neither."""

_MANIFEST = "mtt-nlu-model.json"
_REMEDY = "Make one with `mtt train nlu`."
# zipfile raises RuntimeError for a header that damage has turned into an encrypted or exotic one.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    LookupError,
    TypeError,
)


class PackedModel(NamedTuple):
    model: NluModel
    digest: str
    """SHA-256 of the parts, which names the model."""
    content: bytes
    """The file."""


def pack_model(model: NluModel) -> PackedModel:
    parts = to_parts(model)
    digest = _digest(parts)
    manifest = json.dumps({"format": FORMAT_VERSION, "sha256": digest}).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {_MANIFEST: manifest, **parts}.items():
            # A bare ZipInfo has a fixed date, which keeps the bytes the same.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return PackedModel(model, digest, buffer.getvalue())


def model_digest(model: NluModel) -> str:
    return _digest(to_parts(model))


def model_at(path: Path) -> Path:
    """`path` itself, or the newest model in it if it is a folder."""
    if not path.is_dir():
        return path
    if (model := newest_file(path, f"*{SUFFIX}")) is None:
        raise InputError(f"this folder holds no {SUFFIX} file. {_REMEDY}", path)
    return model


def load_model(path: Path, progress: Progress = no_progress) -> PackedModel:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"the model cannot be read ({error.strerror}). {_REMEDY}", path) from error
    # The manifest comes first, so its name follows the zip's first 30-byte header even in a file cut short.
    is_ours = content.startswith(_MANIFEST.encode(), 30)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            is_ours = is_ours or _MANIFEST in archive.namelist()
            manifest = json.loads(archive.read(_MANIFEST))
            _check_version(manifest["format"], path)
            parts = {name: archive.read(name) for name in PART_NAMES}
        # CRFsuite trusts its input, and would crash the process on altered bytes.
        if _digest(parts) != manifest["sha256"]:
            raise ValueError("the hash differs")
        return PackedModel(from_parts(parts, progress), manifest["sha256"], content)
    except _DAMAGE as error:
        cause = "the model file is damaged." if is_ours else "this is not a model of mtt's built-in baseline."
        raise InputError(f"{cause} {_REMEDY}", path) from error


def _check_version(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"the model has format {version}, from a newer mtt; this one reads format {FORMAT_VERSION}. "
            "Upgrade mtt, or train the model again with `mtt train nlu`.",
            path,
        )


def _digest(parts: dict[str, bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(parts[name]).digest() for name in PART_NAMES)).hexdigest()
