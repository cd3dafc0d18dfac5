"""What a run of words may stand for, so that "seven thirty" and `7:30` can be told to be one speech."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from mtt_tui.text.writing import Word, without_idle_spaces

# In the form that `tokenize` gives, but with a number word for a power of ten as `×100`.
_UNITS = {
    "$": "dollar|dollars|dólar|dólares|dollaro|dollari|美元|ドル",
    "€": "euro|euros|欧元|ユーロ",
    "£": "pound|pounds|pfund|livre|livres|libra|libras|sterline|pond|英镑",
    "¥": "yen|yuan|円|元|块|块钱",
    "₹": "rupee|rupees",
    "%": "percent|per cent|prozent|procent|pourcent|pour ×100|por ×100|per ×100|percento|パーセント",
    "°": "degree|degrees|grad|graden|grader|degré|degrés|grado|grados|gradi|grau|graus|度",
}
SYMBOL_OF = {name: symbol for symbol, names in _UNITS.items() for name in names.split("|")}
_CENTS = "cents?|×100|centimes?|centavos?|céntimos?|centesimi|pence"
_AND = "and|und|et|y|con|e|en|og"
_ONE = "a|ein|eine|einen|un|une|uno|una|um|uma|een"
_MINUS = "minus|negative|moins|menos|meno|min"
_HOURS = "o'clock|uhr|uur|heure|heures|h"
_SCALES = {"milione": 10**6, "milioni": 10**6, "miliardo": 10**9, "miliardi": 10**9, "mila": 10**3}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_MINUTES_FROM = {"half past": 30, "quarter past": 15, "quarter after": 15, "quarter to": -15}
_HAN_DIGITS = dict(zip("零〇一幺二三四五六七八九", "001123456789", strict=True))
_HAN_NUMERALS = "".join(_HAN_DIGITS) + "两兩十百千万萬亿億"
_OH = ("oh", "o")

_SYMBOL = f"[{re.escape(''.join(_UNITS))}]"
_UNIT = "|".join(SYMBOL_OF)
_FIGURE = r"(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_NUMBER = re.compile(
    rf"(?P<minus>-|(?:{_MINUS}) )?(?:(?P<figure>{_FIGURE})(?: point (?P<decimals>[0-9 ]+))?|(?P<one>{_ONE}))?"
    rf" ?(?P<scale>×10+|{'|'.join(_SCALES)})?"
)
_HAN_NUMBER = re.compile(rf"[负負]?[0-9.点]*[{_HAN_NUMERALS}][0-9.点{_HAN_NUMERALS}]*")
_AMOUNTS = tuple(
    map(
        re.compile,
        (
            rf"(?P<minus>-?)(?P<unit>{_SYMBOL}) ?(?P<number>.+)",
            r"(?P<unit>百分之)(?P<number>.+)",
            rf"(?P<number>.+?) ?(?:de |d' )?(?P<unit>{_SYMBOL}|{_UNIT})"
            rf"(?: (?:(?:{_AND}) )?(?P<cents>[0-9]{{2}}|[0-9](?= ))(?: (?:{_CENTS}))?)?",
        ),
    )
)
_CENTS_ALONE = re.compile(r"(?P<cents>[0-9]{1,2})(?: ?(?P<sign>¢)| (?P<name>cents?|pence))")
_CLOCK = re.compile(
    rf"(?:(?P<from>{'|'.join(_MINUTES_FROM)}) )?(?P<hour>[0-9]{{1,2}})"
    rf"(?:(?P<mark>[:.h]| | (?:{_HOURS}) )(?P<minute>[0-9]{{2}}|(?:0|oh?) [1-9]|(?<=[a-z] )[1-9]))?"
    rf"(?P<named> ?(?:{_HOURS}))?(?: ?(?P<half>[ap]) ?m)?"
)
_HAN_CLOCK = re.compile(r"(?P<hour>.+?)[点點時时](?:(?P<half>半)|钟|(?P<minute>.+?)分?)?")
_IN_PHRASES = frozenset(
    (
        *re.split("[| ]", "|".join((_UNIT, _AND, _ONE, _MINUS, _HOURS, *_MINUTES_FROM))),
        *(letter for name in SYMBOL_OF if not name.isascii() and name > "\u3000" for letter in name),
        *_UNITS,
        *_SCALES,
        *_REPEATS,
        *_OH,
        *_HAN_NUMERALS,
        *"负負点點時时半钟分之¢",
        *"cent cents centime centimes centavo centavos céntimo céntimos centesimi pence".split(),  # noqa: SIM905
        *("de", "d'", "point", "am", "pm", "p", "m"),
    )
)
_LONGEST_PHRASE = 24
_has_digit = re.compile(r"\d").search


class Meaning(NamedTuple):
    kind: str
    """`digits`, `number`, `clock`, `dotted clock`, or the symbol of a unit."""
    value: str


class Phrase(NamedTuple):
    start: int
    end: int
    meaning: Meaning
    is_short: bool
    """Written with figures or symbols, and so open to several readings. Words are read one way only."""


def may_be_numeric(word: str) -> bool:
    return word in _IN_PHRASES or bool(_has_digit(word))


@lru_cache(maxsize=1 << 12)
def phrases(words: tuple[Word, ...], language: str) -> tuple[Phrase, ...]:
    found = []
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            if not may_be_numeric(words[end - 1].text):
                break
            run = words[start:end]
            if end - start == 1 and run[0].text in _OH:
                neighbours = words[max(start - 2, 0) : end + 2]
                is_by_digits = any(w.text.isdecimal() for w in neighbours)
                meanings = [(Meaning("digits", "0"), True)] if is_by_digits else []
            else:
                meanings = list(_meanings(run, language))
            found += [Phrase(start, end, *each) for each in meanings]
    return tuple(found)


def _in_figures(word: Word) -> bool:
    return bool(_has_digit(word.written))


def _meanings(run: Sequence[Word], language: str) -> Iterator[tuple[Meaning, bool]]:
    figures = any(map(_in_figures, run))
    if digits := _digits(run):
        yield Meaning("digits", digits), figures and len(run) == 1
    text = without_idle_spaces(" ".join(map(_with_scale, run)))
    if len(run) == 1 and re.fullmatch(f"-?{_FIGURE}", text):
        # As written, since version 3.10 is not version 3.1.
        yield Meaning("number", text), figures
    elif (number := _number(text, language)) is not None and not re.fullmatch(_ONE, text):
        yield Meaning("number", _plain(number)), figures
    yield from _amounts(text, language)
    yield from _clock_times(text, figures, language)


def _with_scale(word: Word) -> str:
    return f"×{word.text}" if re.fullmatch("100+", word.text) and not _in_figures(word) else word.text


def _digits(run: Sequence[Word]) -> str:
    digits, times = "", 1
    for text, _ in run:
        digit = "0" if text in _OH else _HAN_DIGITS.get(text, text)
        if text in _REPEATS and times == 1:
            times = _REPEATS[text]
        elif digit.isdecimal() and (times == 1 or len(digit) == 1):
            digits, times = digits + digit * times, 1
        else:
            return ""
    return digits if times == 1 else ""


def _number(text: str, language: str) -> Decimal | None:
    if _HAN_NUMBER.fullmatch(text):
        return _han_number(text, language)
    found = _NUMBER.fullmatch(text)
    if not found or not any(found.group("figure", "one", "scale")):
        return None
    figure, scale = found["figure"] or "1", found["scale"] or "×1"
    if found["decimals"] and "." in figure:
        return None
    decimals = "." + found["decimals"].replace(" ", "") if found["decimals"] else ""
    number = Decimal(figure + decimals) * Decimal(_SCALES.get(scale) or scale[1:])
    return -number if found["minus"] else number


@lru_cache(maxsize=1 << 12)
def _han_number(text: str, language: str) -> Decimal | None:
    from cn2an import cn2an

    if len(text) > 1 and all(letter in _HAN_DIGITS for letter in text) and text[0] in "零〇":
        return None
    text = re.sub(r"(?<![0-9一二三四五六七八九两兩])(?=[百千])|^(?=万)", "一", text.replace("萬", "万"))
    if language == "ja":
        # 二千五 is 2005 in Japanese, and 2500 in Chinese.
        text = re.sub(r"(?<=[百千万億])(?=[一二三四五六七八九]$)", "零", text)
    try:
        return Decimal(str(cn2an(text, "smart")))
    except (ValueError, LookupError, ArithmeticError):
        return None


def _plain(number: Decimal) -> str:
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _amounts(text: str, language: str) -> Iterator[tuple[Meaning, bool]]:
    for pattern in _AMOUNTS:
        parts = found.groupdict() if (found := pattern.fullmatch(text)) else {}
        if parts and (number := _number(parts["number"], language)) is not None:
            number += Decimal(parts.get("cents") or 0).copy_sign(number) / 100
            unit = "%" if parts["unit"] == "百分之" else SYMBOL_OF.get(parts["unit"], parts["unit"])
            yield Meaning(unit, _plain(-number if parts.get("minus") else number)), unit == parts["unit"]
    if found := _CENTS_ALONE.fullmatch(text):
        for unit in "£" if found["name"] == "pence" else "$€":
            yield Meaning(unit, _plain(Decimal(found["cents"]) / 100)), bool(found["sign"])


def _clock_times(text: str, figures: bool, language: str) -> Iterator[tuple[Meaning, bool]]:
    if found := _HAN_CLOCK.fullmatch(text):
        minute = "30" if found["half"] else (found["minute"] or "0").lstrip("零〇0") or "0"
        hours, minutes = (_number(part, language) for part in (found["hour"], minute))
        if hours is not None and minutes is not None:
            yield Meaning("clock", f"{hours}:{minutes:02}"), False
    elif found := _CLOCK.fullmatch(text):
        if (found["from"] and found["minute"]) or (figures and text == found["hour"]):
            return
        minute = re.sub(r"\D", "", found["minute"] or "0")
        hour, past = divmod(int(found["hour"]) * 60 + int(minute) + _MINUTES_FROM.get(found["from"], 0), 60)
        if hour > 24 or int(minute) > 59:
            return
        time, mark = f"{hour}:{past:02}{found['half'] or ''}", found["mark"]
        is_short = figures and (mark in (":", "h") or bool(found["half"]) or text.endswith("h"))
        # 7.30 may be "seven thirty", but it may also be a price, which 7:30 is not.
        if mark != "." or found["half"] or found["named"]:
            yield Meaning("clock", time), is_short
        if mark in (".", " "):
            yield Meaning("dotted clock", time), mark == "."
