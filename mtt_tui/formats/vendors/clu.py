"""Azure's conversational language understanding (CLU): a project, or its bare list of utterances."""

from functools import partial

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.vendors.collector import Collector, from_utf16, label
from mtt_tui.formats.vendors.json_records import Record, document
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError

_UNIT = "Utf16CodeUnit"


def read_clu(file: TextFile) -> Dataset:
    data, project = Collector(file.path), document(file)
    if isinstance(project.value, list):
        data.each(project.entries(), partial(_add_utterance, data))
        return data.dataset("clu", file.digest)
    if project.text("stringIndexType").lower() not in ("", _UNIT.lower()):
        raise InputError(f'"stringIndexType" is not {_UNIT}. Export the project again with that.', file.path)
    assets, by_rule = project.record("assets"), list[str]()
    data.each(assets.records("utterances"), partial(_add_utterance, data))
    data.each(assets.records("entities"), partial(_add_entity, data, by_rule))
    data.leave_unscored(by_rule)
    return data.dataset("clu", file.digest, project.record("metadata").text("language"))


def _add_utterance(data: Collector, utterance: Record) -> None:
    text, half = utterance.text("text"), utterance.text("dataset").strip().lower()
    if half not in ("", "train", "test"):
        raise InputError('"dataset" must be "Train" or "Test". Correct it.')
    entities = tuple(_label(entity, text) for entity in utterance.records("entities"))
    intent = utterance.text("intent").strip() or None
    case = Case(text, intent, entities, line=utterance.line, excluded=half == "test")
    data.add(case, utterance.text("language"))


def _label(entity: Record, text: str) -> Annotation:
    start = entity.whole("offset")
    end = start + entity.whole("length")
    return label(entity.name("category"), text, from_utf16(text, start), from_utf16(text, end))


def _add_entity(data: Collector, by_rule: list[str], entity: Record) -> None:
    name = entity.name("category")
    sublists, expressions = (
        entity.record("list").records("sublists"),
        entity.record("regex").records("expressions"),
    )
    for sublist in sublists:
        for synonyms in sublist.records("synonyms"):
            data.add_entry(name, sublist.name("listKey"), synonyms.texts("values"))
    for expression in expressions:
        data.add_regex(name, expression.name("regexPattern"))
    if sublists or expressions or entity.records("prebuilts"):
        by_rule.append(name)
