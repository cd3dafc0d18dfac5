"""A dialog of labelled lines to fill in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.events import DescendantFocus
from textual.widgets import Input, Static

from mtt_tui.model.errors import InputError
from mtt_tui.reports.styled import BAD, QUIET, plain
from mtt_tui.ui import actions
from mtt_tui.ui.screens.dialogs import Dialog, PathSuggester

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    value: str = ""
    hint: str = ""
    placeholder: str = ""
    secret: bool = False
    path: bool = False


class Form(Dialog[Result | None]):
    """Gives what `submit` makes of the typed values. An `InputError` from it is shown, and the form stays."""

    def __init__(
        self, title: str, fields: Sequence[Field], submit: Callable[[dict[str, str]], Result]
    ) -> None:
        super().__init__(title)
        self._fields = {field.name: field for field in fields}
        self._submit = submit
        self.offer(actions.OK, self._submit_form)
        self.offer(actions.NEXT_FIELD, self.focus_next)
        self.offer(actions.PREVIOUS_FIELD, self.focus_previous)
        self.offer(actions.CANCEL, self.dismiss)

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(classes="form", can_focus=False):
            for field in self._fields.values():
                line = Input(
                    field.value,
                    field.placeholder,
                    password=field.secret,
                    suggester=PathSuggester() if field.path else None,
                    name=field.name,
                    compact=True,
                )
                line.cursor_blink = False
                yield HorizontalGroup(Static(plain(field.name, QUIET)), line)
        yield Static(id="hint")

    @on(DescendantFocus)
    def explain_field(self, event: DescendantFocus) -> None:
        hint = self._fields[event.widget.name or ""].hint
        self.query_one("#hint", Static).update(plain(hint[:1].upper() + hint[1:], QUIET))

    def _submit_form(self) -> None:
        try:
            self.dismiss(self._submit({line.name or "": line.value.strip() for line in self.query(Input)}))
        except (InputError, OSError) as error:
            self.query_one("#hint", Static).update(plain(f"✗ {error}", BAD))
