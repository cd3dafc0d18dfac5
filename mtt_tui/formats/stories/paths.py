"""Expands checkpoints and alternatives into straight paths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product

from mtt_tui.formats.stories.blocks import FILLED, Alternatives, Block, Checkpoint
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import LISTEN, BotAction, Rule, Step, Story, StoryEvent, UserTurn

MAX_PATHS = 10_000
"""From one opening story or rule."""
MAX_STEPS = 5_000_000
"""In all the paths together."""
_START = "STORY_START"
_REMEDY = "Use fewer ORs and checkpoints, or write out the paths that matter."


@dataclass(eq=False, slots=True)
class _Part:
    """A block's steps from one checkpoint to the next."""

    block: Block
    entries: list[Checkpoint]
    steps: list[Alternatives] = field(default_factory=list)
    exits: list[Checkpoint] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Path:
    parts: tuple[_Part, ...] = ()
    steps: tuple[Step, ...] = ()


class Expansion:
    """`stories`, `rules` and `problems` of the blocks. Too many paths raise `InputError`.

    So does a cycle, unless a path may go `once_round` it.
    """

    def __init__(self, blocks: Sequence[Block], *, once_round: bool = False) -> None:
        self._once_round = once_round
        self.stories: list[Story] = []
        self.rules: list[Rule] = []
        self.problems: list[Problem] = []
        self._steps_made = 0
        self._reached: set[_Part] = set()
        self._loose_ends: dict[tuple[str, int], str] = {}
        self._continuations: dict[str, list[tuple[Checkpoint, _Part]]] = {}
        parts = [part for block in blocks for part in _parts(block)]
        for part in parts:
            for entry in part.entries:
                self._continuations.setdefault(entry.name, []).append((entry, part))
        for part in parts:
            if not part.entries or any(entry.name == _START for entry in part.entries):
                self._expand(part)
        self._warn(blocks, parts)

    def _expand(self, opening: _Part) -> None:
        block = opening.block
        for count, path in enumerate(self._paths(opening), 1):
            if count > MAX_PATHS:
                message = f"{block.name!r} multiplies into more than {MAX_PATHS:,} paths. {_REMEDY}"
                raise InputError(message, block.source, block.line)
            if block.rule:
                self.rules.append(replace(block.rule, steps=path.steps))
            elif path.steps:
                name = " > ".join(dict.fromkeys(part.block.name for part in path.parts))
                steps = _with_listens(path.steps, closed=not path.parts[-1].exits)
                self.stories.append(Story(name, steps, block.source, block.line))

    def _paths(self, opening: _Part) -> Iterator[_Path]:
        """Depth first, without recursion, since a chain of checkpoints may be long."""
        pending = [self._extended(_Path(), [opening])]
        while pending:
            path = next(pending[-1], None)
            if path is None:
                pending.pop()
                continue
            following, ends_here = self._following(path)
            if ends_here:
                yield path
            if following:
                pending.append(self._extended(path, following))

    def _extended(self, path: _Path, parts: Sequence[_Part]) -> Iterator[_Path]:
        for part in parts:
            if part in path.parts:
                raise _cycle(path.parts[path.parts.index(part) :])
            self._reached.add(part)
            for choices in product(*part.steps):
                longer = _Path((*path.parts, part), (*path.steps, *chain.from_iterable(choices)))
                self._steps_made += len(longer.steps)
                if self._steps_made > MAX_STEPS:
                    block = longer.parts[0].block
                    message = f"at {block.name!r} the paths pass {MAX_STEPS:,} steps in all. {_REMEDY}"
                    raise InputError(message, block.source, block.line)
                yield longer

    def _following(self, path: _Path) -> tuple[list[_Part], bool]:
        """The parts that continue the path, and whether it is also a story as it stands."""
        last = path.parts[-1]
        slots = _slots_after(path.steps) if last.exits else {}
        following: list[_Part] = []
        ends_here = not last.exits
        for checkpoint in last.exits:
            parts = [
                part
                for entry, part in self._continuations.get(checkpoint.name, ())
                if all(slots.get(name) == value for name, value in entry.conditions.items())
            ]
            fresh = [part for part in parts if not (self._once_round and part in path.parts)]
            following += fresh
            ends_here |= not fresh
            if not parts:
                self._loose_ends[last.block.source, checkpoint.line] = checkpoint.name
        return list(dict.fromkeys(following)), ends_here

    def _warn(self, blocks: Sequence[Block], parts: Sequence[_Part]) -> None:
        for (source, line), name in self._loose_ends.items():
            cause = "meets no condition of" if name in self._continuations else "is not continued from"
            message = f"a path {cause} the checkpoint {name!r}, so it stops here. Continue it, or remove it."
            self.problems.append(Problem("warning", message, source, line))
        for part in parts:
            if part not in self._reached and part.entries[0] is part.block.items[0]:
                message = (
                    f"{part.block.name!r} is never used: no path reaches the checkpoint "
                    f"{part.entries[0].name!r}. Check its name and its conditions."
                )
                self.problems.append(Problem("warning", message, part.block.source, part.entries[0].line))
        for block in blocks:
            if all(isinstance(item, Checkpoint) for item in block.items):
                message = f"{block.name!r} has no steps, so is skipped. Add some, or remove it."
                self.problems.append(Problem("warning", message, block.source, block.line))


def _parts(block: Block) -> Iterator[_Part]:
    part = _Part(block, [])
    for item in block.items:
        if isinstance(item, Checkpoint):
            (part.exits if part.steps else part.entries).append(item)
            continue
        if part.exits:
            yield part
            # Only a block's opening checkpoints have conditions.
            part = _Part(block, [replace(checkpoint, conditions={}) for checkpoint in part.exits])
        part.steps.append(item)
    if part.steps:
        yield part


def _slots_after(steps: Sequence[Step]) -> dict[str | None, Json]:
    """There is no domain at hand, so an entity is taken to fill the slot of its own name."""
    slots: dict[str | None, Json] = {}
    for step in steps:
        if isinstance(step, UserTurn):
            slots.update((entity.name, entity.value_or_literal) for entity in step.entities)
        elif isinstance(step, StoryEvent) and step.kind == "slot":
            slots[step.name] = FILLED if step.bare else step.value
        elif isinstance(step, StoryEvent) and step.kind in ("restart", "reset_slots"):
            slots.clear()
    return slots


def _with_listens(written: Sequence[Step], closed: bool) -> tuple[Step, ...]:
    steps: list[Step] = []
    for step in written:
        if isinstance(step, UserTurn) and not (steps and is_listen(steps[-1])):
            steps.append(BotAction(LISTEN, step.line, implied=True))
        steps.append(step)
    if closed and not is_listen(steps[-1]):
        steps.append(BotAction(LISTEN, steps[-1].line, implied=True))
    return tuple(steps)


def is_listen(step: Step) -> bool:
    return isinstance(step, BotAction) and step.name == LISTEN and not step.is_text


def _cycle(parts: Sequence[_Part]) -> InputError:
    links = [
        next(link for link in part.exits if any(link.name == entry.name for entry in after.entries))
        for part, after in zip(parts, (*parts[1:], parts[0]), strict=True)
    ]
    route = " > ".join(link.name for link in (links[-1], *links))
    message = (
        f"{parts[-1].block.name!r} closes a cycle of checkpoints ({route}), which has no end. "
        "Write out as many rounds as you want."
    )
    return InputError(message, parts[-1].block.source, links[-1].line)
