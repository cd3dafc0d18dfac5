"""The files of `rasa data split nlu`, in the format that the data came in."""

from collections.abc import Sequence
from dataclasses import replace

from mtt_tui.formats.rasa.json_data import format_rasa_json
from mtt_tui.formats.rasa.markdown import format_markdown_responses, format_rasa_markdown
from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.formats.rasa.yaml_writer import format_rasa_yaml, format_responses, marked_up
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Halves, Lexicon
from mtt_tui.text.display import counted


def split_rasa(dataset: Dataset, train: Sequence[int], test: Sequence[int]) -> Halves:
    halves, result = dataset.halves(train, test), Halves()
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
    if left_out := len(dataset.errors):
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
