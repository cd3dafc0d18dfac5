"""`summary.md`: a run in a few lines, for a pull request."""

import re
from collections.abc import Iterator
from pathlib import Path

from mtt_tui.diagnosis.symptoms.wording import SYMPTOM
from mtt_tui.model.annotations import Json
from mtt_tui.reports import headline
from mtt_tui.reports.case_text import outcome
from mtt_tui.reports.effort import effort_rows
from mtt_tui.reports.overview import Findings
from mtt_tui.text.display import counted, shown_path, visible

FILE_NAME = "summary.md"
MARK = "<!-- mtt summary, format 1 -->"
MOST_LISTED = 10
MOST_CAUSES = 5
LONGEST_TEXT = 300

_ACTIVE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "&#64;"})


def summary_md(found: Findings) -> Iterator[str]:
    overview, spec = found.overview, found.run.record.spec
    counts = [headline.outcome_label(*each) for each in headline.outcome_counts(overview).items()]
    names, rates = zip(*headline.rates(overview), strict=True)
    blocks = [
        [MARK, f"## mtt: {_text(spec.truth.name)}, {spec.mode.title_text}"],
        [f"{', '.join(counts)} · {_text(headline.engine_names(overview))}"],
        [f"| {' | '.join(row)} |" for row in (names, ["---:"] * len(names), rates)],
        [f"95% intervals: {line}"] if (line := headline.interval_line(overview)) else [],
        [f"- {label}: {line}" for label, line in effort_rows(overview)],
        [f"- ⚠ {_text(caveat)}" for caveat in headline.caveats(overview)],
        *_section("Change", list(_change(found))),
        *_causes(found),
        *_section("Regressions", _regressions(found)),
        *_section("Robustness", [f"- {line.strip()}" for _, line in headline.robustness_rows(overview)]),
    ]
    yield "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _text(text: str) -> str:
    """As code, in which a forge makes no link or mention; and escaped, since Markdown goes on inside it."""
    short = text if len(text) <= LONGEST_TEXT else f"{text[: LONGEST_TEXT - 1]}…"
    escaped = _ACTIVE.sub(r"\\\g<0>", visible(short)).translate(_ENTITIES)
    return f"<code>{escaped}</code>"


def _section(title: str, lines: list[str]) -> list[list[str]]:
    return [[f"### {title}"], lines] if lines else []


def _change(found: Findings) -> Iterator[str]:
    for gate in found.overview["gates"]:
        yield f"- {'✓ Gate passed' if gate['passed'] else '✗ **Gate failed**'}: {_text(gate['sentence'])}"
        if gate["gate"] == "baseline" and "verdict" in gate:
            yield f"  {gate['verdict']}"
    if after := found.overview["after_fix"]:
        yield f"- Since the fix saved from {_text(shown_path(Path(after['before'])))}: {after['verdict']}"


def _causes(found: Findings) -> list[list[str]]:
    nouns, lines = found.run.rules.mode.nouns, []
    for cause in found.diagnosis.causes[:MOST_CAUSES]:
        more = f" ({cause.evidence}). {_text(cause.advice)}" if cause.evidence != SYMPTOM else ""
        lines.append(f"- {counted(len(cause.positions), *nouns)}: {_text(cause.sentence)}{more}")
    return [*_section("Top causes", lines), found.diagnosis.explanation.caveats]


def _regressions(found: Findings) -> list[str]:
    run, after = found.run, found.overview["after_fix"]
    places: set[Json] = {
        place
        for gate in found.overview["gates"]
        for place in zip(gate.get("files", ()), gate.get("lines", ()), strict=False)
    }
    lines = set(after["lines"]["regressed"] if after else ())
    positions = [
        position
        for position, case in (enumerate(run.cases) if places or lines else ())
        if (case.line in lines or (run.file_of(position), case.line) in places) and run.wrong_answer(position)
    ]
    rows = [
        f"- {_text(run.place(at))} {_text(run.cases[at].text)}: {_text(outcome(run, at))}"
        for at in positions[:MOST_LISTED]
    ]
    return rows + ([f"- and {len(positions) - MOST_LISTED:,} more"] if len(positions) > MOST_LISTED else [])
