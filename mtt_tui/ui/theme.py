"""Colours. Text uses the 16 basic colour names, which a richer terminal shows in this palette."""

import os

from rich.terminal_theme import TerminalTheme
from textual.theme import Theme

THEME = Theme(
    name="mtt",
    primary="#6cb6d9",
    secondary="#6cb6d9",
    accent="#6cb6d9",
    warning="#e5c07b",
    error="#f07178",
    success="#98c379",
    foreground="#d7dae0",
    background="#16181d",
    surface="#1e2128",
    panel="#2a2e38",
    dark=True,
)
BASIC_THEME = "ansi-dark"

PALETTE = TerminalTheme(
    background=(22, 24, 29),
    foreground=(215, 218, 224),
    normal=[
        (22, 24, 29),
        (240, 113, 120),
        (152, 195, 121),
        (229, 192, 123),
        (97, 150, 239),
        (198, 146, 233),
        (108, 182, 217),
        (215, 218, 224),
    ],
)


def has_few_colours() -> bool:
    """With 16 colours or none, our palette's red and yellow would collapse into one."""
    many = "256" in os.environ.get("TERM", "") or os.environ.get("COLORTERM") in ("truecolor", "24bit")
    return not many or "NO_COLOR" in os.environ
