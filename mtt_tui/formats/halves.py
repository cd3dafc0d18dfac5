"""The files that hold a split's two halves, in the format that the data came in."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mtt_tui.formats.decoding import TextFile, decode
from mtt_tui.formats.files import read_bytes
from mtt_tui.formats.load import ZIP_MARK
from mtt_tui.formats.rasa.json_data import format_rasa_json
from mtt_tui.formats.rasa.markdown import format_markdown_responses, format_rasa_markdown
from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml, format_responses, marked_up
from mtt_tui.formats.table.rewrite import without_rows
from mtt_tui.formats.table.tsv import format_truth
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon
from mtt_tui.text.display import counted

_TRAINING, _TEST = "training_data", "test_data"


@dataclass(frozen=True, slots=True)
class Halves:
    files: dict[str, str | bytes] = field(default_factory=dict)
    """Name to content."""
    notes: list[str] = field(default_factory=list)


def format_halves(dataset: Dataset, train: Sequence[int], test: Sequence[int]) -> Halves:
    """`train` and `test` are positions into the cases."""
    if dataset.format == "trsx":
        return _trsx(dataset, test)
    halves = {
        name: replace(dataset, cases=tuple(dataset.cases[position] for position in positions))
        for name, positions in ((_TRAINING, train), (_TEST, test))
    }
    return _table(dataset, halves) if dataset.format == "tsv" else _rasa(dataset, halves)


def _trsx(dataset: Dataset, test: Sequence[int]) -> Halves:
    from mtt_tui.formats.mix.rewrite import with_excluded

    file = _text_file(dataset)
    assert file
    marked = with_excluded(file, (position for position in test if not dataset.cases[position].excluded))
    return Halves({f"{dataset.path.stem.removesuffix('.trsx')}_split.trsx": file.encode(marked)})


def _table(dataset: Dataset, halves: dict[str, Dataset]) -> Halves:
    notes = []
    if any(case.audio for case in dataset.cases):
        notes.append("The clips were not copied. To run a half from audio, name their folder with --audio.")
    file = _text_file(dataset)
    if file is None:
        notes.append("A workbook is split into TSV files, which hold only its truth columns.")
        return Halves({f"{name}.tsv": format_truth(half.cases) for name, half in halves.items()}, notes)
    broken = {problem.line or 0 for problem in dataset.problems if problem.level == "error"}
    if broken:
        notes.append(f"The training file holds the {counted(len(broken), 'row')} that could not be read.")
    lines = {name: {case.line for case in half.cases} for name, half in halves.items()}
    dropped = {_TRAINING: lines[_TEST], _TEST: lines[_TRAINING] | broken}
    suffix = dataset.path.suffix or ".tsv"
    return Halves({name + suffix: file.encode(without_rows(file, dropped[name])) for name in halves}, notes)


def _text_file(dataset: Dataset) -> TextFile | None:
    """The input, or the project in a Mix export. `None` for a workbook."""
    data: bytes | None = read_bytes(dataset.path)
    if data and data.startswith(ZIP_MARK):
        from mtt_tui.formats.archives import project_in

        data = project_in(data, dataset.path)
    return None if data is None else decode(data, dataset.path)


def _rasa(dataset: Dataset, halves: dict[str, Dataset]) -> Halves:
    result = Halves()
    for name, half in halves.items():
        if dataset.format == "rasa-markdown":
            result.files[f"{name}.md"] = format_rasa_markdown(half)
        elif dataset.format == "rasa-json":
            result.files[f"{name}.json"] = format_rasa_json(half)
        else:
            _add_yaml(name, half, result)
    if dataset.responses or dataset.format == "rasa-yaml":
        markdown = format_markdown_responses(dataset.responses) if dataset.format == "rasa-markdown" else None
        suffix, text = (".md", markdown) if markdown else (".yml", format_responses(dataset.responses))
        result.files.update({f"nlg_{name}{suffix}": text for name in halves})
    if left_out := sum(problem.level == "error" for problem in dataset.problems):
        result.notes.append(f"Neither half holds the {counted(left_out, 'entry', 'entries')} with an error.")
    return result


def _add_yaml(name: str, half: Dataset, result: Halves) -> None:
    """A mixed folder's JSON may hold what YAML cannot: no intent, or entities that overlap."""
    from_json = [case for case in half.cases if isinstance(half.originals[case.key].written, dict)]
    unfit = {case.key: case for case in from_json if not _fits_yaml(case)}
    cases = (case for case in half.cases if case.key not in unfit)
    result.files[f"{name}.yml"] = format_rasa_yaml(cases, half.lexicon, half.originals)
    if unfit:
        rest = replace(half, cases=tuple(unfit.values()), lexicon=Lexicon())
        result.files[f"{name}.json"] = format_rasa_json(rest)
        result.notes.append(f"{name}.json has {counted(len(unfit), 'example')} that YAML cannot hold.")


def _fits_yaml(case: Case) -> bool:
    example = marked_up(case)
    return bool(case.intent and example and len(parse_markup(example)[1]) == len(case.entities or ()))
