"""Trains a Rasa pipeline on a dataset, and parses texts with its model."""

import asyncio
import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from yaml import Node

from mtt_tui.engines.base import EngineInfo
from mtt_tui.engines.pipelines import Pipeline
from mtt_tui.engines.rasa.training_server import Archive, TrainingServer
from mtt_tui.formats.entity_offsets import with_offsets
from mtt_tui.formats.rasa.markdown import format_markdown_responses
from mtt_tui.formats.rasa.yaml_writer import is_writable, rasa_training_data
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, items, scalar
from mtt_tui.model.answers import NoAnswer, Prediction
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import EngineError, EngineRefused, InputError, TransientEngineError
from mtt_tui.text.display import counted
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import redact

SECONDS_PER_PARSE = 120
PAUSES = (0, 0.2, 1, 3)
MOST_UNANSWERED_IN_A_ROW = 3
_NEURAL = ("DIETClassifier", "ResponseSelector", "EmbeddingIntentClassifier")
_KINDS = ("intent", "synonym", "regex", "lookup")
# Markdown has no escapes, and Rasa finds a heading or a comment anywhere in a line.
_NOT_AN_ITEM = re.compile(r"##.*:.|<!--")


async def train_nlu(
    server: TrainingServer, pipeline: Pipeline, training: Dataset
) -> tuple[Archive, EngineInfo]:
    if not any(case.intent and case.text.strip() and not case.excluded for case in training.cases):
        raise InputError("there is nothing to learn from: no sample has text and an intent.", training.path)
    nlu, responses, left_out = training_data(training, server.reads_markdown)
    archive = await server.train(pipeline.text, nlu=nlu, responses=responses)
    # Rasa's own id is random, so it would differ between two runs of the same fold.
    digest = hashlib.sha256(ascii((server.version, pipeline.text, nlu)).encode()).hexdigest()[:12]
    label = f"Rasa {server.version}, config {pipeline.name}"
    return archive, EngineInfo(label, digest, server.version, tuple(_notes(pipeline, training, left_out)))


async def train_then_parse(
    server: TrainingServer, pipeline: Pipeline, training: Dataset, texts: Sequence[str]
) -> tuple[EngineInfo, list[Prediction | NoAnswer]]:
    archive, info = await train_nlu(server, pipeline, training)
    await server.load(archive)
    answers = await _parse_all(server, texts)
    await server.require_same_model()
    return info, answers


async def _parse_all(server: TrainingServer, texts: Sequence[str]) -> list[Prediction | NoAnswer]:
    """In turn, as a server parses one text at a time anyway."""
    answers: list[Prediction | NoAnswer] = []
    unanswered = 0
    for text in texts:
        server.progress("Asking the model", len(answers) / len(texts))
        try:
            answers.append(await _parse(server, text) if text.strip() else Prediction("", None))
            unanswered = 0
        except EngineError as error:
            server.raise_if_died()
            unanswered += isinstance(error, TransientEngineError | EngineRefused)
            if unanswered == MOST_UNANSWERED_IN_A_ROW:
                raise EngineError(f"Rasa has stopped answering. {error}") from None
            answers.append(NoAnswer(redact(str(error))))
    return answers


async def _parse(server: TrainingServer, text: str) -> Prediction:
    for pause in PAUSES:
        await asyncio.sleep(pause)
        try:
            async with asyncio.timeout(SECONDS_PER_PARSE):
                return await server.client.parse(text)
        except TimeoutError:
            raise TransientEngineError(f"No answer came in {SECONDS_PER_PARSE} s.") from None
        except TransientEngineError as error:
            fault = error
    raise fault


def _notes(pipeline: Pipeline, training: Dataset, left_out: Sequence[str]) -> Iterator[str]:
    if _is_unseeded(pipeline):
        yield f"{pipeline.name} trains a network with no `random_seed`, so its figures vary from run to run."
    if left_out:
        yield (
            f"Rasa was not given {counted(len(left_out), 'training sample')} with no intent, or with text "
            f'that it would take for markup (the first is "{left_out[0]}").'
        )
    if unlocated := unlocated_entities(training):
        name, text = unlocated[0]
        yield (
            f"Rasa was trained without {counted(len(unlocated), 'entity mention')} whose words could not be "
            f'found in the text (the first is {name} in "{text}"). Give each its `literal`.'
        )


def _is_unseeded(pipeline: Pipeline) -> bool:
    path = Path(pipeline.name)
    steps = [
        fields(step, path) for step in items(fields(compose_yaml(pipeline.text, path), path).get("pipeline"))
    ]
    # With no steps Rasa chooses its own, and DIET is among them.
    return not steps or any(
        scalar(step.get("name")) in _NEURAL and "random_seed" not in step for step in steps
    )


class TrainingData(NamedTuple):
    nlu: str
    responses: str
    """Empty where `nlu` holds them."""
    left_out: list[str]
    """The texts that Rasa would have misread, and those without an intent."""


def training_data(dataset: Dataset, markdown: bool) -> TrainingData:
    document = rasa_training_data(dataset)
    left_out = [case.text for case in dataset.cases if not case.excluded and not is_writable(case)]
    if not markdown:
        return TrainingData(document, "", left_out)
    keys = fields(compose_yaml(document, dataset.path), dataset.path)
    lines = []
    for block in (fields(node, dataset.path) for node in items(keys["nlu"])):
        lines += [f"## {kind}:{scalar(block[kind])}" for kind in _KINDS if kind in block]
        for example in _examples(block["examples"], dataset.path):
            if _NOT_AN_ITEM.search(example):
                left_out.append(example)
            else:
                lines.append(f"- {example}")
    # A selector of 1.x learns a response's text, so each intent gets a text of its own.
    names = fields(keys.get("responses"), dataset.path)
    responses = format_markdown_responses({name: [{"text": name}] for name in names})
    return TrainingData("\n".join(lines) + "\n", responses or "", left_out)


def unlocated_entities(dataset: Dataset) -> list[tuple[str, str]]:
    """The name and sample of each entity that cannot be marked up, since its words are not in the text."""
    language = language_code(dataset.language)
    return [
        (entity.name, case.text)
        for case in dataset.cases
        if not case.excluded and any(entity.start is None for entity in case.entities or ())
        for entity in with_offsets(case, language).entities or ()
        if entity.start is None
    ]


def _examples(node: Node, path: Path) -> list[str]:
    listed = [" ".join(scalar(fields(item, path)["text"]).splitlines()) for item in items(node)]
    return listed or [line.removeprefix("- ") for line in scalar(node).split("\n") if line]
