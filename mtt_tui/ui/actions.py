"""Every action of the app. The keys, the footer, the help and the palette all come from this table.

A screen or a widget takes one up with `offer`, which gives it its handler and says when it is unavailable.
"""

from collections.abc import Callable, Iterator
from inspect import iscoroutine
from typing import TYPE_CHECKING, Any, NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key
from textual.screen import Screen

_KEY_NAMES = {"escape": "esc", "enter": "enter", "tab": "tab", "space": "space", "backspace": "backspace"}


class Action(NamedTuple):
    keys: str
    """As Textual names them, with commas between. A rare action has none, and is found by its name."""
    label: str = ""
    """In the footer. Without one it is not shown there."""
    help: str = ""
    """In the help and the palette. Without one it is in neither."""
    why_not: str = ""
    """Said when its key is pressed while it is unavailable."""
    place: int = 0
    """In the footer, the lowest come first, and the highest are the first to go when there is no room."""
    shown_as: str = ""
    """In the footer, in place of its first key."""
    priority: bool = False
    """Whether it takes its key before the widget that has the focus."""
    words: str = ""
    """What else people call it. With these, the palette finds it on every screen."""

    @property
    def key(self) -> str:
        return self.keys.split(",")[0]

    @property
    def key_name(self) -> str:
        return _KEY_NAMES.get(self.key) or format_key(self.key) if self.key else ""


ALWAYS_SHOWN = 3
"""From this place on, an action stays in the footer however narrow that is."""
FOR_UTTERANCES = "That is for utterances, and this file has conversations."
_FOR_ROWS = "Conversations are edited in their file. Press : and type editor."
_FOR_NLU = "Training samples are for NLU on utterances."
_NEEDS_ENTITY = "Move onto an entity first, or press n to make one."
_NOT_NOW = "There is nothing here that this applies to."
_NOT_RUNNING = "Nothing is running."

# fmt: off
# Everywhere
PALETTE = Action("colon", "more", place=3)
ASK = Action("A", "ask", "Ask the engine a sentence, or talk to the bot", place=1,
             words="try utterance parse")
ENLARGE = Action("z", "zoom", "Enlarge the detail, or shrink it again", place=1)
HELP = Action("question_mark", "help", "Keys, filters and signs", place=3)
QUIT = Action("q", "quit", "Quit mtt", place=4)
INTERRUPT = Action("ctrl+c", priority=True)
BACK = Action("b,escape", "back", "Go back", place=2)

# Pending changes, to a run or to a draft
UNDO = Action("u", "undo", "Undo the last change")
SAVE = Action("s", "save", "Look at the changes to your files, then save them", "There is nothing to save.",
              place=-4)

# The start screen
_AT_THE_START = "That is on the start screen. b goes back."
RUN = Action("r", "run", "Run the truth file", place=-4)
OPEN_ENTRY = Action("enter", "", "Open the folder, or run the file")
FOLDER_ABOVE = Action("backspace,left", "", "Go to the folder above", priority=True)
TYPE_PATH = Action("slash", "type a path", "Type the path of a truth file")
DRAFT = Action("d", "draft", "Draft a truth file from clips or text, or review a draft", _AT_THE_START,
               words="label log topics")
MODE = Action("M", "", "Switch between NLU only, ASR+NLU and ASR only", _AT_THE_START, words="mode speech")
EXCLUDED = Action("x", "", "Test only the held-out samples, or all", _AT_THE_START, words="excluded")
TRAINING = Action("T", "", "Choose the training data", _AT_THE_START, words="baseline learn")
AUDIO = Action("", "", "Choose the audio folder", _AT_THE_START, words="clips wav")
ENGINES = Action("E", "", "Choose and set up engines", _AT_THE_START, words="rasa mix llm server model")
SETTINGS = Action("", "", "Set the language and other settings", _AT_THE_START, words="channel")
COLUMNS = Action("", "", "Choose a table's text and intent columns", _AT_THE_START, words="header")
EVALUATE = Action("", "", "Split the file, cross-validate, or compare pipelines", _AT_THE_START,
                  words="evaluate folds hold out")
WARNINGS = Action("i", "", "List the file's errors and warnings", "This file has no warning.")
HISTORY = Action("h", "history", "List earlier runs", _AT_THE_START, words="history trend")

# Asking the engine, and talking to the bot
CHAT = Action("", "", "Talk to the running bot, and save the conversation as a test", _AT_THE_START,
              words="chat record e2e")
SEND = Action("enter", "send", place=-3, priority=True)
SAVE_AS_TEST = Action("ctrl+s", "save as a test", why_not="Type a message first.", place=-2)
NEW_CHAT = Action("ctrl+n", "start again")
SCROLL_BACK = Action("pageup", priority=True)
SCROLL_ON = Action("pagedown", priority=True)
LEAVE_TYPING = Action("escape", "back", place=2)

# Engines, and the list of earlier runs
USE_ENGINE = Action("enter", "choose", "Use this engine")
TRY_ENGINE = Action("A", "ask", "Test the connection, and ask about a sentence or a clip")
SET_UP_ENGINE = Action("e", "set up", "Set up a named engine in mtt.toml, or edit this one")
OPEN_RUN = Action("enter", "open", "Open the run", place=-3)

# A run or an experiment that is going
PAUSE = Action("", "", "Pause the run, or let it go on", _NOT_RUNNING)
CANCEL_RUN = Action("c", "cancel run", "Stop the run, keeping the answers so far", _NOT_RUNNING, place=-4)
DETACH = Action("", "", "Detach the run, so that it goes on after mtt quits", _NOT_RUNNING,
                words="background")

# An experiment
OPEN_CELL = Action("enter", "open as a run", "Triage this fold or cell like any run")
RESUME = Action("r", "resume", "Do the cells that are not finished")
ABOUT_EXPERIMENT = Action("i", "info", "Show the conclusions and the curves in full")

# A run
ASK_AGAIN = Action("r", "ask again", "Resume, or ask again about this row, the failures or the errors",
                   "A fold's model is gone. Resume its experiment instead.")
TRY_FIX = Action("R", "try the fix", "Retrain on the changed samples, and judge that on other cases",
                 "The training data has no change yet. Make one with + or T, on a cause or a case.", place=-4)
_IN_A_RUN = "That is for a run. r starts one, and h lists earlier ones."
EXPLAIN = Action("X", "root causes", "Probe the engine for the root causes of the failures", _IN_A_RUN,
                 words="explain why")
REPORT = Action("", "", "Write the report page, to pass on", _IN_A_RUN, words="html share manager")
CAUSES = Action("t", "causes", "Group the failures by cause",
                _IN_A_RUN, place=-3, words="why symptoms")
THRESHOLD = Action("O", "threshold", "Choose a threshold for what is out of scope",
                   _IN_A_RUN, words="confidence reject fallback")
IMPROVE = Action("I", "improve", "Try changes on cases that they never saw, and rank them", _IN_A_RUN,
                 place=-3, words="improve vocabulary wordset better")
NEXT_VIEW = Action("right,tab", "view", "Go to the next view", place=-1, shown_as="←→", priority=True)
PREVIOUS_VIEW = Action("left,shift+tab", "", "Go to the previous view", priority=True)
COMPARE = Action("v", "compare", "Compare with another run", _IN_A_RUN, words="diff regression")
ABOUT_RUN = Action("i", "info", "Show the run's engines, rules, caveats and problems")
CLEAR_OR_BACK = BACK._replace(help="Clear the filter, or go back")

# A run's cases, in the list and in the detail
DETAIL = Action("enter", "detail", "Open the case in full", place=-3)
NEXT_FAILURE = Action("n", "next ✗", "Go to the next failure", shown_as="n/N")
PREVIOUS_FAILURE = Action("N", "", "Go to the previous failure")
FAILURES_ONLY = Action("f", "failures", "Show only the failures")
ALL_CASES = Action("f", "all", "Show all cases, the passes too", place=-2)
FILTER = Action("slash", "filter", "Search and filter the cases")
KEEP_FILTER = Action("enter", "keep the filter")
CLEAR_FILTER = Action("escape", "clear it")
SELECT = Action("space", "select", "Select the case, or take it out of the selection", priority=True)
SELECT_ALL = Action("asterisk", "select all", "Select every case in the list, or none")
NEXT_CASE = Action("right", "case", "Go to the next case", shown_as="←/→", priority=True)
PREVIOUS_CASE = Action("left", "", "Go to the previous case", priority=True)
RAW_ANSWER = Action("", "", "Show the raw answer, as the engine sent it")
PLAY = Action("p", "play", "Play the clip, or copy a command that fetches it")
ACCEPT = Action("a", "accept", "Accept the engine's intent or entity as the truth", _FOR_ROWS, place=-2)
EDIT = Action("e", "edit", "Edit the row: mark its entities on the words", _FOR_ROWS, place=-2)
RELABEL = Action("l", "relabel", "Choose another intent for the row", _FOR_ROWS)
MARK = Action("m", "mark known", "Mark the failure as known, or take the mark off")
MARK_ALL = Action("", "", "Mark every failure in the list as known")
DELETE = Action("D,delete", "delete", "Delete the row from the truth", _FOR_ROWS)
OPEN_FILE = Action("", "", "Open the row's file at its line, in your editor")
RULE = Action("", "", "Write an adjudication rule, and see which rows it changes", _FOR_ROWS)
TEACH = Action("plus", "teach", "Teach its values, or add training samples", _FOR_NLU, place=-1)
SAMPLES = Action("T", "samples", "Show the training samples behind it, and settle them", _FOR_NLU, place=-1)
COPY = Action("", "", "Copy the case as text, or save that to a file")
EXPORT = Action("", "", "Export this list as a truth file or as Rasa data", _FOR_ROWS)
ON_A_CASE = (ACCEPT, EDIT, RELABEL, MARK, NEXT_FAILURE, PREVIOUS_FAILURE, FAILURES_ONLY, DELETE)

# A run's other tabs
OPEN_GROUP = Action("enter", "its cases", "List the cases of this row", place=-3)
SELECT_FAILURES = Action("asterisk", "select its failures", "Select this row's failures, to edit them")
ORDER = Action("", "", "Sort by the next column")
FIND = Action("slash", "find", "Show only the rows that hold some text")
TAKE_PROPOSAL = Action("a", "take the proposal", "Change the row as proposed", place=-3)
KEEP_LABEL = Action("m", "label is right", "Keep the label, as a known failure", place=-3)

# The Confidence tab
_IN_ITS_VIEW = "That is in the Confidence view, which O opens."
RAISE = Action("right", "move", "Raise the threshold", _IN_ITS_VIEW, place=-5, shown_as="←→", priority=True)
LOWER = Action("left", "", "Lower the threshold", _IN_ITS_VIEW, priority=True)
TAB_TO_VIEW = Action("tab", "view", "Go to the next view", place=-1, priority=True)
RAISE_FAR = Action("shift+right", "", "Raise the threshold by 0.1")
LOWER_FAR = Action("shift+left", "", "Lower the threshold by 0.1")
CHOOSE_AIM = Action("enter", "aim", "Choose an aim, and take the thresholds that meet it", place=-3)
OPEN_MISTAKES = Action("enter", "its mistakes", "List the cases that this threshold gets wrong", place=-3)
KEEP_THRESHOLDS = Action("s", "keep in mtt.toml", "Score with these thresholds, and keep them", place=-4)

# The Improve tab, and the samples of a change
KEEP_OPTION = Action("s", "keep and save", "Make this change, look at it, and save it", place=-4)
TAKE_OPTION = Action("plus", "go through it", "Go through the change, and make it without saving", place=-2)
STOP_TRYING = Action("c", "stop", "Stop trying; what is done so far is kept", _NOT_RUNNING, place=-4)
LEAVE_OUT = Action("space,D,delete", "leave out", priority=True)

# The training samples behind a failure
SETTLE = Action("a", "all like this", "Label the other samples as this one is", place=-3)
RELABEL_SAMPLE = Action("l", "relabel", "Choose another intent for the sample")
EDIT_SAMPLE = Action("e", "edit", "Edit the sample: mark its entities on the words", place=-2)
NEXT_TOPIC = Action("right", "topic", "Go to the next dispute", shown_as="←→", priority=True)
PREVIOUS_TOPIC = Action("left", "", "Go to the previous dispute", priority=True)
DELETE_SAMPLE = Action("D,delete", "delete", "Delete the sample")
SELECT_SAMPLE = Action("space", "select", "Select the sample, for a, l or D", priority=True)
SELECT_SIDE = Action("asterisk", "select side", "Select every sample on this side")
LEAVE_SAMPLES = BACK._replace(help="Go back; there, R tries the changes")

# Two runs side by side
NEXT_KIND = Action("n", "next kind", "Go to the next kind of change")
KEEP_FIX = Action("s", "keep and save", "Look at the changes to your files, then save")
DROP_FIX = Action("u", "drop the fix", "Throw the changes to the training data away")

# A draft's review
OPEN_TOPIC = Action("enter", "its lines", "List the lines of this topic, all ticked", place=-7)
CONFIRM = Action("enter", "confirm", "The line is right: confirm it, and go to the next", place=-7)
LABEL = Action("l", "label", "Give the ticked lines, or this one, an intent, which may be new", place=-6)
OUT_OF_SCOPE = Action("o", "out of scope", "Give the ticked lines, or this one, the reject intent", place=-5)
CONFIRM_TICKED = Action("a", "accept", "Confirm the ticked lines as they are proposed", "No line is ticked.",
                        place=-2)
CORRECT = Action("e", "edit", "Correct the line's entities, intent or words, and confirm it", place=-1)
CORRECT_WORDS = Action("w", "words", "Correct the transcription")
UNCHECKED_ONLY = Action("f", "to go", "Show only the lines that nobody has checked, or all")
DROP_ROW = Action("D,delete", "drop", "Take the ticked lines, or this one, out of the file")
FIRST_IS_RIGHT = Action("1", "is right", "The first answer is right", place=-7, shown_as="1 2")
SECOND_IS_RIGHT = Action("2", "", "The second answer is right")
BOTH_ARE_RIGHT = Action("equals_sign", "both", "Both answers are right", place=-7)
NEITHER_IS_RIGHT = Action("0", "neither", "Neither answer is right", place=-7)
_NONE_LABELLED = "No line is labelled yet."
SAVE_AND_RUN = Action("r", "run", "Save, and run the lines that are checked", _NONE_LABELLED, place=-3)
SAVE_AND_IMPROVE = Action("I", "improve", "Save, run, and try training on these lines", _NONE_LABELLED,
                          place=-3)
TRAIN_ON_LINES = Action("plus", "train", "Save, and add the labelled lines to the training files",
                        _NONE_LABELLED, place=-4)

# Marking entities on the words
NEXT_WORD = Action("right", "word", shown_as="←→")
PREVIOUS_WORD = Action("left")
EXTEND_RIGHT = Action("shift+right")
EXTEND_LEFT = Action("shift+left")
NEXT_ENTITY = Action("tab,down", "next entity", priority=True)
PREVIOUS_ENTITY = Action("shift+tab,up", priority=True)
SELECT_WORDS = Action("space", "select from here")
NAME_ENTITY = Action("n", "name it")
START_EARLIER = Action("left_square_bracket", "move its start", why_not=_NEEDS_ENTITY, shown_as="[ ]")
START_LATER = Action("right_square_bracket", why_not=_NEEDS_ENTITY)
END_EARLIER = Action("less_than_sign", "its end", why_not=_NEEDS_ENTITY, shown_as="< >")
END_LATER = Action("greater_than_sign", why_not=_NEEDS_ENTITY)
SET_VALUE = Action("v", "value", why_not=_NEEDS_ENTITY)
REMOVE_ENTITY = Action("D,delete", "remove", why_not=_NEEDS_ENTITY)
SET_INTENT = Action("l", "intent")
SET_TEXT = Action("w", "words")
AS_JSON = Action("j", "JSON")
CANCEL_MARKING = Action("escape,b", "cancel")

# Dialogs
OK = Action("enter", "ok", priority=True)
APPLY = Action("enter", "apply")
CHOOSE = Action("enter", "choose", priority=True)
CANCEL = Action("escape", "cancel")
CLOSE = Action("enter,escape,b", "close")
LEAVE_DIALOG = Action("escape,b", "back", place=2)
LEAVE_MENU = Action("b,escape", "back", place=2)
QUIT_FROM_DIALOG = Action("q")
NEXT_FIELD = Action("tab,down", "next field", priority=True)
PREVIOUS_FIELD = Action("up", priority=True)
COMPLETE = Action("tab", "complete", priority=True)
NEXT_CHOICE = Action("down,tab", "move", shown_as="↑↓", priority=True)
PREVIOUS_CHOICE = Action("up", priority=True)
WRITE_FILES = Action("enter,s", "save", place=-4)
WRITE_TSV = Action("t", "a TSV beside it instead, which loses nothing")
SAVE_TEXT = Action("s", "save to a file")
TEXT_COLUMN = Action("t", "text")
INTENT_COLUMN = Action("i", "intent")
FIRST_ROW = Action("f", "first row")
STOP_LAUNCH = Action("b,escape,c", "back", place=2)
CLOSE_IF_ENDED = Action("enter")
GO_ON_ANYWAY = Action("f", "go on anyway")
TRUST = Action("y", "yes, I trust it")
DISTRUST = Action("b,n,escape", "back", place=2)
# fmt: on

FOUND_EVERYWHERE = [each for each in globals().copy().values() if isinstance(each, Action) and each.words]


class Offer(NamedTuple):
    action: Action
    handler: Callable[[], object]
    unless: Callable[[], object]


# Not a real `DOMNode`, since Textual takes a widget's styles from its first base that is one.
if TYPE_CHECKING:
    _Node = DOMNode
else:
    _Node = object


class Acting(_Node):
    """Lets a screen, a widget or the app offer actions. It goes first among a class's bases."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.offers: dict[str, Offer] = {}
        """By the name that Textual runs each under."""

    def offer(
        self, action: Action, handler: Callable[[], object], unless: Callable[[], object] = lambda: False
    ) -> None:
        """It is unavailable while `unless` gives anything true. A text is said in place of its `why_not`.

        Of two offers for one key, the later one is tried first.
        """
        name = f"offered({len(self.offers)})"
        self.offers[name] = Offer(action, handler, unless)
        # Textual has no public way to bind a key on one screen or widget.
        bound = self._bindings.key_to_bindings
        for binding in Binding.make_bindings(
            [Binding(action.keys, name, priority=action.priority)] * bool(action.keys)
        ):
            earlier = (each for each in bound.get(binding.key, ()) if each.action in self.offers)
            bound[binding.key] = [binding, *earlier]

    def allows(self, action: Action) -> bool:
        """Override it to hold actions back without a word, as while a filter is typed."""
        return True

    def why_not(self, key: str) -> str | None:
        for binding in self._bindings.key_to_bindings.get(key, ()):
            offer = self.offers.get(binding.action)
            if offer and self.allows(offer.action) and (hindrance := offer.unless()):
                return hindrance if isinstance(hindrance, str) else offer.action.why_not
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "offered":
            return True
        offer = self.offers[f"offered({parameters[0]})"]
        return self.allows(offer.action) and not offer.unless()

    async def action_offered(self, number: int) -> None:
        if iscoroutine(result := self.offers[f"offered({number})"].handler()):
            await result


def offered(screen: Screen[Any]) -> Iterator[tuple[Action, Acting, str, str]]:
    """Each named action here, with its node, its name there, and why it is unavailable, if it is."""
    nodes = (screen.focused or screen).ancestors_with_self
    for node in (each for each in nodes if isinstance(each, Acting)):
        for name, (action, _, unless) in node.offers.items():
            if action.help:
                hindrance = unless()
                why = hindrance if isinstance(hindrance, str) else action.why_not or _NOT_NOW
                yield action, node, name, why if hindrance else ""


def available(screen: Screen[Any]) -> Iterator[tuple[Action, Acting, str]]:
    """Each action that a key would run just now, with the node that offers it and its name there."""
    seen = set()
    for node, binding, *_ in screen.active_bindings.values():
        if (
            isinstance(node, Acting)
            and (offer := node.offers.get(binding.action))
            and offer.action not in seen
        ):
            seen.add(offer.action)
            yield offer.action, node, binding.action
