"""A model as named byte strings, and back. Nothing in them is code."""

import json
from dataclasses import fields
from typing import Any

from mtt_tui.engines.base import Progress
from mtt_tui.engines.local_nlu.edges import Edges
from mtt_tui.engines.local_nlu.embeddings import FOLDER_VARIABLE, Embeddings, load_embeddings
from mtt_tui.engines.local_nlu.intent_features import Featuriser, TermBlock
from mtt_tui.engines.local_nlu.intents import IntentClassifier
from mtt_tui.engines.local_nlu.model import NluModel
from mtt_tui.engines.local_nlu.phrases import Gazetteer
from mtt_tui.engines.local_nlu.sentences import Reader
from mtt_tui.engines.local_nlu.tagger import Tagger, TagType, is_whole_crf
from mtt_tui.engines.local_nlu.values import Values
from mtt_tui.engines.local_nlu.weights import SparseWeights, weights_from_bytes, weights_to_bytes
from mtt_tui.model.cases import Annotation, Case, Json
from mtt_tui.model.errors import InputError

PART_NAMES = ("model.json", "samples.json", "intents.float32", "entities.crfsuite")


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
