"""Markdown stories (Rasa 1.x and 2.x), plain and end-to-end."""

import re
from collections.abc import Iterator

from mtt_tui.formats.stories.blocks import (
    Alternatives,
    Block,
    Checkpoint,
    json_object,
    skipped,
    spoken_turn,
    stated_entities,
)
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import BotAction, Step, StoryEvent, UserTurn

EVENTS = frozenset(
    """slot form active_loop restart rewind undo reset_slots followup pause resume reminder cancel_reminder
    export bot user agent action form_validation action_execution_rejected session_started""".split()  # noqa: SIM905
)
NLU_HEADING = re.compile(r"#+\s*(?:intent|synonym|regex|lookup)\s*:")
_INTENT = r"/?(?P<intent>[^\s{:@]++)(?:@[\d.]++)?\s*+"
_PLAIN_TURN = re.compile(_INTENT + r"(?P<json>\{.*)?")
_SPOKEN_TURN = re.compile(_INTENT + r"""(?:\{(?:"(?:[^"\\]|\\.)*+"|[^"}])*+\}\s*+)?:\s*+(?P<text>.*)""")
_NAMED = re.compile(r"(?P<name>[^{]*+)(?P<json>\{.*)?")
_ACTION = re.compile(r"-\s*+(?:[^\W_]++_[\w/.-]++|(?:slot|form)\s*\{.*)")
_INSIDE_FORM = re.compile(r"[*-]\s+form:")

Line = tuple[int, str]


def read_markdown_stories(text: str, source: str, problems: list[Problem]) -> Iterator[Block]:
    for (start, heading), lines in sections(text, source, problems):
        if NLU_HEADING.match(heading):
            continue
        block = Block(heading.strip("#").strip(), source, start, [])
        sound = True
        for number, line in lines:
            try:
                _add_line(block, line, number, problems)
            except InputError as error:
                problems.append(skipped(block.name, error, source, number))
                sound = False
        if sound:
            yield block


def sections(text: str, source: str, problems: list[Problem]) -> list[tuple[Line, list[Line]]]:
    """Each heading with the lines below it, without comments and blank lines."""
    found: list[tuple[Line, list[Line]]] = []
    for number, line in _uncommented(text, source, problems):
        if line.startswith("#"):
            found.append(((number, line), []))
        elif found:
            found[-1][1].append((number, line))
        elif line[0] in "*->" and line.strip("-"):
            message = "this step is in no story, so is skipped. Put '## a name' above it."
            problems.append(Problem("error", message, source, number))
    return found


def is_dialogue(lines: list[Line]) -> bool:
    """Whether a turn or a checkpoint stands with something named as actions are: `utter_greet`."""
    return any(line[0] in "*>" for _, line in lines) and any(_ACTION.fullmatch(line) for _, line in lines)


def story_lines(text: str) -> set[int]:
    """The lines that stories take up in a file that has NLU data too."""
    return {
        number
        for heading, lines in sections(text, "", [])
        if not NLU_HEADING.match(heading[1]) and is_dialogue(lines)
        for number, _ in (heading, *lines)
    }


def is_turn(line: str) -> bool:
    written = line[1:].strip().partition(" OR ")[0].strip()
    return line.startswith("*") and bool(_SPOKEN_TURN.fullmatch(written) or _PLAIN_TURN.fullmatch(written))


def _uncommented(text: str, source: str, problems: list[Problem]) -> Iterator[Line]:
    opened = None
    for number, written in enumerate(text.split("\n"), 1):
        if opened and "-->" not in written:
            continue
        line = _without_comments(written.partition("-->")[2] if opened else written)
        opened = number if line.startswith("<!--") else None
        if line and not opened:
            yield number, line
    if opened:
        message = "this comment never ends, so hides the rest of the file. Close it with -->."
        problems.append(Problem("error", message, source, opened))


def _without_comments(line: str) -> str:
    *closed, rest = line.split("-->")
    return ("".join(p.partition("<!--")[0] if "<!--" in p else f"{p}-->" for p in closed) + rest).strip()


def _add_line(block: Block, line: str, number: int, problems: list[Problem]) -> None:
    mark, rest = line[0], line[1:].strip()
    if _INSIDE_FORM.match(line) or (len(line) > 2 and not line.strip("-*")):
        return
    if mark == "*":
        block.items.append(_turns(rest, number))
    elif mark == "-":
        block.items.append((_bot_steps(rest, number),))
    elif mark == ">":
        name, details = _name_and_json(rest)
        block.items.append(Checkpoint(name, number, json_object(details)))
    else:
        message = "this line is skipped, as in Rasa. Start a user's turn with '*' and an action with '-'."
        problems.append(Problem("warning", message, block.source, number))


def _turns(written: str, line: int) -> Alternatives:
    choices = [choice.strip() for choice in written.split(" OR ")]
    if _SPOKEN_TURN.fullmatch(choices[0]) and not all(map(_SPOKEN_TURN.fullmatch, choices)):
        # The OR is one of the user's words.
        choices = [written]
    return tuple((_turn(choice, line),) for choice in choices)


def _turn(written: str, line: int) -> UserTurn:
    if spoken := _SPOKEN_TURN.fullmatch(written):
        if not spoken["text"]:
            raise InputError("this turn has no text after its colon. Add the text, or remove the colon.")
        return spoken_turn(spoken["intent"], spoken["text"], line)
    if plain := _PLAIN_TURN.fullmatch(written):
        return UserTurn(plain["intent"], None, stated_entities(plain["json"]), line)
    raise InputError("this turn cannot be read. Write '* intent' or '* intent: what the user says'.")


def _bot_steps(written: str, line: int) -> tuple[Step, ...]:
    name, json = _name_and_json(written)
    details = json_object(json)
    if name == "slot":
        if not details:
            raise InputError('this step names no slot. Write \'- slot{"name": "value"}\'.')
        return tuple(StoryEvent("slot", slot, value, line) for slot, value in details.items())
    if name in ("form", "active_loop"):
        loop = details.get("name")
        return (StoryEvent("active_loop", None if loop is None else str(loop), line=line),)
    if name in EVENTS:
        subject = details.get("name")
        return (StoryEvent(name, subject if isinstance(subject, str) else None, details or None, line),)
    if len(name.split()) > 1:
        raise InputError(f"{name!r} is not an action's name. Write one name, such as '- utter_greet'.")
    return (BotAction(name, line),)


def _name_and_json(written: str) -> tuple[str, str | None]:
    found = _NAMED.fullmatch(written)
    if not found or not found["name"].strip():
        raise InputError("this step has no name. Add one, or remove the line.")
    return found["name"].strip(), found["json"]
