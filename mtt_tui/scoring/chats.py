"""The verdict on a conversation with a running bot. It passes only if every check could be made."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import regex
from rapidfuzz.fuzz import ratio

from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import ActionFault, BotEvent, Replay, StepAnswer
from mtt_tui.model.cases import covers
from mtt_tui.model.modes import Mode
from mtt_tui.model.outcomes import Status
from mtt_tui.model.rejecting import is_fallback_name
from mtt_tui.model.stories import LISTEN, Button, Expectation, Story, UserTurn
from mtt_tui.model.verdicts import Blame, StepVerdict, Verdict

NO_TRACKER = "slots, actions and response names need the bot's tracker"
NO_BUTTONS = "the engine is set up to read no buttons"
SILENCE = "no reply"
FAULTS: dict[ActionFault, str] = {
    "crashed": "{} crashed",
    "unreachable": "{} could not be reached: its action server does not answer",
    "no_endpoint": "{} could not be reached: give --endpoints FILE",
    "empty": "{} returned nothing: it may have crashed",
    "empty_or_unreachable": "{} returned nothing: it may have crashed, or its server is down",
}
_SURE_FAULTS = ("crashed", "unreachable", "no_endpoint")
_CLOSE, _ALIKE = 0.7, 70
_SECONDS_TO_MATCH = 2


def judge_chat(story: Story, replay: Replay) -> Verdict:
    steps, why, blame = list[StepVerdict](), "", None
    unchecked = [(-1, reason) for reason in replay.not_applied if reason != NO_BUTTONS]
    expectations = ((at, step) for at, step in enumerate(story.steps) if isinstance(step, Expectation))
    unchecked += [(at, check.name or "") for at, check in expectations if check.kind == "other"]
    is_as_written = all(at != -1 for at, _ in unchecked)
    for turn, answer in enumerate(replay.steps, 1):
        own = list(_judge_turn(story, turn, answer, NO_BUTTONS not in replay.not_applied, unchecked))
        if not why and (wrong := [step for step in own if not step.right]):
            # Without its fixtures or metadata, the bot may have been right for what it was given.
            has_blame = is_as_written or _faulty(answer, sure=True)
            blame, why = _blame(story, wrong, answer) if has_blame else (None, _plainly(wrong[0]))
        steps += own
    return Verdict(
        Status.FAILED if why else Status.PASSED,
        mode=Mode.CHAT,
        steps=tuple(steps),
        blame=blame,
        why=why,
        unchecked=tuple(unchecked),
        unscored=not why and bool(unchecked or not steps),
    )


def _checks(story: Story, message: int) -> Iterator[tuple[int, Expectation]]:
    """Those about the message at this index, each with its own."""
    later = enumerate(story.steps[message + 1 :], message + 1)
    own = takewhile(lambda pair: not isinstance(pair[1], UserTurn), later)
    return ((at, step) for at, step in own if isinstance(step, Expectation))


def _judge_turn(
    story: Story, turn: int, answer: StepAnswer, sees_buttons: bool, unchecked: list[tuple[int, str]]
) -> Iterator[StepVerdict]:
    if fault := _faulty(answer, sure=True):
        yield StepVerdict(answer.index, turn, "turn", False, "no fault", fault)
    elif _is_silent(story, answer):
        yield StepVerdict(answer.index, turn, "turn", False, "a reply", SILENCE)
    events, reached = _comparable(answer), 0
    for index, check in _checks(story, answer.index):
        seen, reason = _visible_part(check, answer.is_tracked, sees_buttons)
        right = True
        if seen and seen.negated:
            right = not any(meets(event, seen) for event in events)
        elif seen:
            start = reached if seen.in_order else 0
            found = next((at for at in range(start, len(events)) if meets(events[at], seen)), None)
            right, reached = found is not None, found if found is not None and seen.in_order else reached
        if right and reason:
            unchecked.append((index, reason))
        elif seen:
            got = expected_words(check) if right else _instead(story, answer, seen)
            yield StepVerdict(index, turn, "check", right, expected_words(check), got)


def _visible_part(check: Expectation, is_tracked: bool, sees_buttons: bool) -> tuple[Expectation | None, str]:
    """What can be checked of it, and why not all."""
    if check.kind == "other":
        return None, ""
    if check.kind != "reply":
        return (check, "") if is_tracked else (None, NO_TRACKER)
    seen = replace(
        check, name=check.name if is_tracked else None, buttons=check.buttons if sees_buttons else None
    )
    reason = NO_TRACKER if seen.name != check.name else NO_BUTTONS if seen != check else ""
    return (None if (seen.name, seen.text, seen.pattern, seen.buttons) == (None,) * 4 else seen), reason


def _comparable(answer: StepAnswer) -> Sequence[BotEvent]:
    """The REST channel splits a text at its blank lines, so the parts may stand together too."""
    events = answer.events
    if answer.is_tracked or len(events) < 2:
        return events
    return [
        replace(events[end], text="\n\n".join(each.text for each in events[start : end + 1]))
        for end in range(len(events))
        for start in range(end, max(end - 10, -1), -1)
    ]


def meets(event: BotEvent, check: Expectation) -> bool:
    """A reply that must not come is met by any one of its parts, as in Rasa."""
    if event.kind != check.kind:
        return False
    if check.kind != "reply":
        has_value = _equal(event.value, check.values[0]) if check.values else event.value is not None
        return event.name == check.name and (check.kind == "action" or has_value)
    parts = (
        None if check.name is None else covers(check.name, event.name or ""),
        None if check.text is None else check.text == event.text,
        None if check.pattern is None else _matches(check, event.text),
        None if check.buttons is None else _same_buttons(check.buttons, event.buttons),
    )
    return True in parts if check.negated else False not in parts


def _matches(check: Expectation, text: str) -> bool:
    try:
        return bool(regex.search(check.pattern or "", text, timeout=_SECONDS_TO_MATCH))
    except TimeoutError:
        return check.negated


def _equal(got: Json, expected: Json) -> bool:
    return bool(got == expected and isinstance(got, bool) == isinstance(expected, bool))


def _same_buttons(expected: Sequence[Button], got: Sequence[Button]) -> bool:
    pairs = (pair for own in zip(expected, got, strict=False) for pair in zip(*own, strict=True))
    return len(expected) == len(got) and all(wanted in (None, found) for wanted, found in pairs)


def _faulty(answer: StepAnswer, *, sure: bool = False) -> str:
    faults = ((event.fault, event.name) for event in answer.events if event.fault)
    return next(
        (FAULTS[fault].format(name) for fault, name in faults if fault in _SURE_FAULTS or not sure), ""
    )


def _is_silent(story: Story, answer: StepAnswer) -> bool:
    """The webhook is silent after a crash too. So something expected must be seen in its place."""
    if any(event.kind == "reply" for event in answer.events):
        return False
    message = story.steps[answer.index]
    if isinstance(message, UserTurn) and message.text in ("/restart", "/session_start"):
        return False
    checks = [check for _, check in _checks(story, answer.index) if not check.negated]
    return bool(_faulty(answer)) or not any(
        meets(event, check) for check in checks for event in answer.events
    )


def nearest_reply(story: Story, answer: StepAnswer, check: Expectation) -> BotEvent | None:
    """The one that came in place of this one: no other check asks for it."""
    others = [each for _, each in _checks(story, answer.index) if not each.negated]
    replies = (event for event in answer.events if event.kind == "reply")
    spare = [event for event in replies if not any(meets(event, each) for each in others)]
    return max(spare, key=lambda event: _likeness(event, check), default=None)


def _likeness(reply: BotEvent, check: Expectation) -> float:
    words = check.text or check.pattern
    if (check.name and reply.name == check.name) or (check.buttons and reply.buttons):
        return 100
    return ratio(words, reply.text) if words else 0


def _instead(story: Story, answer: StepAnswer, check: Expectation) -> str:
    met = [event for event in _comparable(answer) if meets(event, check)]
    if met:
        return bot_words(met[0]) + ("" if check.negated else ", out of order")
    if check.kind == "reply":
        return (
            bot_words(reply, bool(check.name))
            if (reply := nearest_reply(story, answer, check))
            else "nothing"
        )
    if check.kind == "action":
        return ", ".join(_actions(answer)) or "no action"
    same = [event for event in answer.events if (event.kind, event.name) == ("slot", check.name)]
    return bot_words(same[-1]) if same else "not set"


def _actions(answer: StepAnswer) -> list[str]:
    return [
        event.name
        for event in answer.events
        if event.kind == "action" and event.name and event.name != LISTEN
    ]


def expected_words(check: Expectation) -> str:
    if check.kind == "reply":
        parts = (check.name, check.text and f"“{check.text}”", check.pattern and f"/{check.pattern}/")
        words = " ".join(filter(None, (*parts, _button_words(check.buttons or ())))) or "no buttons"
    elif check.kind == "slot":
        words = f"{check.name}={_value_words(check.values[0])}" if check.values else f"{check.name} set"
    else:
        words = check.name or ""
    return f"not {words}" if check.negated else words


def bot_words(event: BotEvent, with_name: bool = False) -> str:
    if event.kind == "reply":
        parts = (with_name and event.name, event.text and f"“{event.text}”", _button_words(event.buttons))
        return " ".join(part for part in parts if part) or event.name or "a message with no text"
    return f"{event.name}={_value_words(event.value)}" if event.kind == "slot" else event.name or ""


def _value_words(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def _button_words(buttons: Sequence[Button]) -> str:
    return " ".join(f"[{' '.join(filter(None, button))}]" for button in buttons)


def _plainly(step: StepVerdict) -> str:
    return "the bot gave no reply" if step.got == SILENCE else f"expected {step.expected}, got {step.got}"


def _blame(story: Story, wrong: list[StepVerdict], answer: StepAnswer) -> tuple[Blame | None, str]:
    """The surest account first. Without a tracker there is none."""
    intent, sure = (answer.nlu.intent, answer.nlu.confidence) if answer.nlu else (None, None)
    if fault := _faulty(answer, sure=True):
        return "action", fault
    if answer.passes_as:
        return "nlu", f"NLU gave {intent}; with its runner-up {answer.passes_as} the bot is right"
    if intent and is_fallback_name(intent):
        return "nlu", f"NLU did not understand it ({intent})"
    if fault := _faulty(answer):
        return "action", fault
    if not (answer.is_tracked and answer.nlu):
        return None, _plainly(wrong[0])
    step = next((each for each in wrong if each.kind == "check"), wrong[0])
    check, chosen = story.steps[step.index], ", ".join(_actions(answer)) or "no action"
    rivals = (each.confidence or 0 for each in answer.nlu.ranking if each.intent != intent)
    is_unsure = sure is not None and max(rivals, default=0) > _CLOSE * sure
    if isinstance(check, Expectation) and not (check.negated or answer.meant):
        if check.kind == "slot" and (found := _blame_for_slot(story, answer, check)):
            return found[0], f"{found[1]}: {_plainly(step)}"
        reply = nearest_reply(story, answer, check) if check.kind == "reply" else None
        if reply and (_likeness(reply, check) >= _ALIKE or not (check.name or is_unsure)):
            return "action", f"{reply.name or _action_before(answer, reply)} says {bot_words(reply)}"
    if is_unsure:
        return "nlu", f"NLU was unsure of {intent}, which led to {chosen}"
    return "dialogue", f"after {intent} the dialogue chose {chosen}"


def _blame_for_slot(story: Story, answer: StepAnswer, check: Expectation) -> tuple[Blame, str] | None:
    """Before the turn's first action, it is NLU that fills the slots."""
    message = story.steps[answer.index]
    assert isinstance(message, UserTurn)
    if check.name == "requested_slot":
        return None
    if same := [event for event in answer.events if (event.kind, event.name) == ("slot", check.name)]:
        first, last = (_action_before(answer, event) for event in (same[0], same[-1]))
        is_own = last and (first or not _equal(same[0].value, same[-1].value))
        return ("action", f"{last} set another value") if is_own else ("nlu", "NLU gave another value")
    words = str(check.values[0]).casefold() if check.values else None
    found = [str(entity.value).casefold() for entity in answer.nlu.entities] if answer.nlu else []
    if words and words in (message.text or "").casefold() and words not in found:
        return "nlu", "NLU missed the entity"
    return None


def _action_before(answer: StepAnswer, event: BotEvent) -> str | None:
    earlier = takewhile(lambda each: each is not event, answer.events)
    return ([each.name for each in earlier if each.kind == "action"] or [None])[-1]
