"""What Dialogflow's two kinds of export share.

`agent.json`, flows and webhooks are never opened, since they can hold credentials. So a phrase's language
comes from its file's name.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.packages import Package
from mtt_tui.formats.vendors.collector import Collector, joined
from mtt_tui.formats.vendors.json_records import Record
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import DataFormat, Dataset
from mtt_tui.model.errors import InputError

Part = tuple[str, str, str]
"""Some of a phrase's text, with its parameter and that parameter's type, or `""` for each."""


class Agent(Collector):
    def __init__(self, package: Package) -> None:
        super().__init__(package.path)
        self._package = package
        self.fallback_intent: str | None = None
        self._types: dict[str, set[str]] = {}

    @contextmanager
    def reading(self, name: str) -> Iterator[TextFile]:
        """A fault in its JSON costs only that file."""
        file = self._package.file(name)
        self.file = file.path
        with self.row():
            yield file
        self.file = self.path

    def add_phrase(self, parts: Sequence[Part], like: Case, language: str) -> None:
        """An entity is named after its parameter, since that is what the service returns."""
        parts = [(text, "" if kind == "@sys.ignore" else name, kind) for text, name, kind in parts]
        text, entities = joined((text, name) for text, name, _ in parts)
        self.add(Case(text, like.intent, entities, line=like.line, columns=like.columns), language)
        for _, name, kind in parts:
            if name:
                self._types.setdefault(name, set()).add(kind.removeprefix("@"))

    def add_entries(self, entity: str, entries: Iterable[Record], *, are_patterns: bool) -> None:
        def add(entry: Record) -> None:
            value = entry.name("value")
            if are_patterns:
                self.add_regex(entity, value)
            else:
                # The entries of a composite name other entities: `@sys.color:color`.
                literals = entry.texts("synonyms") or [value]
                self.add_entry(entity, value, (each for each in literals if " @" not in f" {each}"))

        self.each(entries, add)

    def finished(self, data_format: DataFormat) -> Dataset:
        for parameter, (kind, *others) in self._types.items():
            if kind not in ("", parameter) and not others and not kind.startswith("sys."):
                self.is_a[parameter] = kind
        return replace(self.dataset(data_format, self._package.digest), reject_intent=self.fallback_intent)


def no_owner(name: str) -> InputError:
    return InputError(f"{name} is missing or broken, so these have no name. Export the agent again.")
