"""The model file: a zip of the model's parts, with a manifest that gives the version and their hash."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from mtt_tui.config.folders import newest_file
from mtt_tui.engines.base import Progress, no_progress
from mtt_tui.engines.local_nlu.config import SUFFIX
from mtt_tui.engines.local_nlu.embeddings import FOLDER_VARIABLE, Embeddings, load_embeddings
from mtt_tui.engines.local_nlu.intent_features import Featuriser, TermBlock
from mtt_tui.engines.local_nlu.intents import (
    IntentClassifier,
    SparseWeights,
    weights_from_bytes,
    weights_to_bytes,
)
from mtt_tui.engines.local_nlu.model import Edges, NluModel
from mtt_tui.engines.local_nlu.phrases import Gazetteer
from mtt_tui.engines.local_nlu.sentences import Reader
from mtt_tui.engines.local_nlu.tagger import Tagger, TagType, is_whole_crf
from mtt_tui.engines.local_nlu.values import Values
from mtt_tui.model.annotations import Annotation, Json
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError

PART_NAMES = ("model.json", "samples.json", "intents.float32", "entities.crfsuite")
FORMAT_VERSION = 2
"""Format 2 adds `fine`, `sparse` and `amounts`, each left out where it does not apply."""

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


def to_parts(model: NluModel) -> dict[str, bytes]:
    reader, intents, edges = model.reader, model.intents, model.edges
    description = {
        "language": reader.language,
        "listed": reader.listed.entries,
        "patterns": reader.patterns,
        "dates": reader.dates,
        "intents": intents.names,
        "blocks": [[block.kind, block.counts, block.sentences] for block in intents.featuriser.terms],
        "scale": intents.scale,
        "slots": model.tagger.slots,
        "seen": model.tagger.seen.entries,
        "anchors": edges.anchors,
        "inside": {chain: sorted(words) for chain, words in edges.inside.items()},
        "outside": sorted(edges.outside),
        "values": _stated_fields(model.values),
        "notes": model.notes,
    }
    if embeddings := intents.featuriser.embeddings:
        description["embeddings"] = {"name": embeddings.name, "sha256": embeddings.digest}
    # Stated only where they apply, so that any other model keeps the hash that names it.
    if reader.amounts:
        description["amounts"] = True
    if reader.fine:
        description["fine"] = True
    if isinstance(intents.weights, SparseWeights):
        description["sparse"] = True
    contents = (
        _encode(description),
        _encode([sample_json(sample) for sample in model.samples]),
        weights_to_bytes(intents.weights),
        model.tagger.crf,
    )
    return dict(zip(PART_NAMES, contents, strict=True))


def from_parts(parts: dict[str, bytes], progress: Progress) -> NluModel:
    """Raises `ValueError`, `LookupError` or `TypeError` if the parts do not fit together."""
    description, samples, weights, crf = (parts[name] for name in PART_NAMES)
    model = json.loads(description)
    if model["slots"] and not is_whole_crf(crf):
        raise ValueError("the entity tagger is cut short")
    embeddings = _same_embeddings(model["embeddings"], progress) if "embeddings" in model else None
    featuriser = Featuriser([TermBlock(*block) for block in model["blocks"]], embeddings)
    matrix = weights_from_bytes(weights, featuriser, len(model["intents"]), model.get("sparse", False))
    reader = Reader(
        model["language"],
        Gazetteer(model["listed"]),
        model["patterns"],
        model["dates"],
        model.get("fine", False),
        model.get("amounts", False),
    )
    inside = {chain: frozenset(words) for chain, words in model["inside"].items()}
    return NluModel(
        reader=reader,
        intents=IntentClassifier(tuple(model["intents"]), featuriser, matrix, model["scale"]),
        tagger=Tagger(crf, [TagType(*slot) for slot in model["slots"]], Gazetteer(model["seen"])),
        edges=Edges(model["anchors"], inside, frozenset(model["outside"])),
        values=Values(**model["values"]),
        samples=tuple(_sample(*sample) for sample in json.loads(samples)),
        notes=tuple(model["notes"]),
    )


def _same_embeddings(recorded: Json, progress: Progress) -> Embeddings:
    embeddings = load_embeddings(progress)
    if embeddings.digest != recorded["sha256"]:
        raise InputError(
            f"The model was trained with other files of {recorded['name']} than this machine has. "
            f"Name a folder with those files in {FOLDER_VARIABLE}, or train the model again."
        )
    return embeddings


def sample_json(sample: Case) -> Json:
    """All of a sample that training reads."""
    entities = None if sample.entities is None else [_stated_fields(entity) for entity in sample.entities]
    return [sample.text, sample.intent, entities]


def _sample(text: str, intent: str | None, entities: list[Json] | None) -> Case:
    return Case(text, intent, None if entities is None else tuple(Annotation(**each) for each in entities))


def _stated_fields(record: Any) -> dict[str, Json]:
    return {
        field.name: value for field in fields(record) if (value := getattr(record, field.name)) is not None
    }


def _encode(value: Json) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode("ascii")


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
