"""A draft's topics: what each is about, and what the engine makes of it."""

from functools import partial

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text

from mtt_tui.model.drafts import KNOWN, repeats_of
from mtt_tui.reports.styled import GOOD, QUIET, WARN, plain
from mtt_tui.text.display import counted
from mtt_tui.ui import actions
from mtt_tui.ui.views.draft_lines import Labeller
from mtt_tui.ui.views.groups import Group, TabColumn, TableView, TabTable
from mtt_tui.ui.widgets.row_list import cell
from mtt_tui.workflows.review import DraftTopic

_COLUMNS = (
    TabColumn("", 5),
    TabColumn("topic", share=6),
    TabColumn("lines", 6),
    TabColumn("the engine says", share=5),
)
_MOST_ANSWERS = 3


class TopicsView(TableView):
    def __init__(self, labeller: Labeller) -> None:
        super().__init__("Topics", "different line")
        self._labeller, self._draft = labeller, labeller.draft
        self._answers = {topic.name: _answers(topic) for topic in self._draft.topics}
        self.offer(actions.OPEN_TOPIC, self._open)
        self.offer(actions.LABEL, lambda: labeller.choose_intent(self._open_lines(), ()), self._is_done)
        self.offer(actions.OUT_OF_SCOPE, lambda: labeller.reject(self._open_lines(), ()), self._is_done)

    def catch_up(self) -> None:
        topics = self._draft.topics
        new = sum(topic.is_new for topic in topics)
        headline = f"{counted(len(topics), 'topic')} in {counted(sum(t.said for t in topics), 'line')}."
        if new:
            headline += f" Training has nothing like {new:,} of them."
        self._table = TabTable(_COLUMNS, list(map(self._group, topics)), headline=headline)
        self._arrange()

    def _group(self, topic: DraftTopic) -> Group:
        # Nothing shows that the other topics are known: they only lack evidence of being new.
        kind = Text("" if topic.kind == KNOWN else topic.kind, WARN if topic.is_new else QUIET)
        kind = kind if self._draft.workspace.left_in[topic.name] else Text("done", GOOD)
        cells = (kind, plain(topic.name), Text(f"{topic.said:,}"), plain(self._answers[topic.name][0], QUIET))
        return Group(topic.name, cells, topic.rows)

    def _open_lines(self) -> list[int]:
        return (
            [at for at in self.current.positions if self._draft.rows[at].is_proposed] if self.current else []
        )

    def _is_done(self) -> str | None:
        is_open = self.current and self._draft.workspace.left_in[self.current.name]
        return None if is_open else "Every line of this topic is labelled. enter lists them."

    def _describe(self, group: Group) -> RenderableType:
        """Its most typical lines."""
        width, height = self.pane.size
        fit = partial(cell, width=width)
        lines = [fit(plain(", ".join(self._answers[group.name]), QUIET))]
        for row in map(self._draft.rows.__getitem__, group.positions[:height]):
            count = repeats_of(row)
            lines.append(fit(plain(f"{count:,}× {row.text}" if count > 1 else row.text)))
        return Stack(*lines)


def _answers(topic: DraftTopic) -> list[str]:
    total, commonest = topic.answers.total(), topic.answers.most_common(_MOST_ANSWERS)
    return [f"{count / total:.0%} {intent}" for intent, count in commonest] or [""]
