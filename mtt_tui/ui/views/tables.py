"""Lays a view out as a tab."""

from collections.abc import Collection, Sequence

from mtt_tui.reports.styled import QUIET, plain
from mtt_tui.reports.tables import ViewRow, cell_text, columns_of
from mtt_tui.reports.views import VIEWS
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.views.groups import Group, TabColumn, TabTable
from mtt_tui.ui.wording import in_app

_SURE_TO_FIT, _ENOUGH_TO_TELL = 24, 5000
_SHORT_TEXTS = ("kind",)
_HIGH_IS_BAD = ("word_error_rate", "share")


def tabs_for(run: ScoredRun) -> list[str]:
    """The views that have something to say about this run. Root causes are in the tab of the causes."""
    return [key for key, view in VIEWS.items() if key != "root" and view.applies(run)]


def empty_views(state: RunState) -> set[str]:
    """By title. Told from the totals, since working a view out is slow for a large run."""
    run, summary = state.run, state.run.summary()
    failures = (
        summary["transactions"]["count"] - summary["outcomes"]["passed"] - summary["outcomes"]["unscored"]
    )
    kinds, intent = summary["entities"]["kinds"], summary["intent"]
    shown = {
        "confidence": any(each and each.confidence is not None for each in run.verdicts[:_ENOUGH_TO_TELL]),
        "cause": failures,
        "suspect": state.suspects,
        "intent": intent["count"],
        "entity": sum(kinds.values()),
        "confusion": (intent["count"] and intent["accuracy"] < 1)
        or sum(kinds.values()) > kinds["match"]
        or summary["actions"]["accuracy"] not in (None, 1),
        "words": summary["word_error_rate"],
    }
    return {VIEWS[key].title for key, rows in shown.items() if not rows} | (
        {"Improve"} if not failures else set()
    )


def tabulate(name: str, state: RunState) -> TabTable:
    view = VIEWS[name]
    table = view.of(state.run, state.update_suspects)
    headings = dict(columns_of(view.in_tab or view.columns, state.run))
    columns = [_column(key, heading, table.entries) for key, heading in headings.items()]
    return TabTable(
        columns, [_group(entry, headings) for entry in table.entries], table.if_empty, table.headline
    )


def _column(key: str, heading: str, entries: Sequence[ViewRow]) -> TabColumn:
    sample = entries[0].values[key] if entries else ""
    if isinstance(sample, str) and key not in _SHORT_TEXTS:
        return TabColumn(
            heading, share=2 if key == "transcription" else 1, is_rival=key in ("got", "proposed")
        )
    width = 1 + max([len(heading), *(len(_cell(entry, key)) for entry in entries)])
    return TabColumn(heading, width, key == "line" or not (isinstance(sample, int) or key in _HIGH_IS_BAD))


def _group(entry: ViewRow, keys: Collection[str]) -> Group:
    cells = [plain(_cell(entry, key), "" if entry.values[key] else QUIET) for key in keys]
    titled = bool(entry.notes) or len(entry.title) > _SURE_TO_FIT
    notes = ([plain(entry.title, "bold")] if titled else []) + [plain(in_app(note)) for note in entry.notes]
    return Group(entry.title, cells, entry.positions, notes, [entry.values[key] for key in keys])


def _cell(entry: ViewRow, key: str) -> str:
    return entry.in_tab.get(key) or cell_text(entry.values, key)
