"""`junit.xml`: one test for each case, for a CI server to show."""

from collections import Counter
from collections.abc import Iterator
from html import escape

from mtt_tui.model.cases import Case
from mtt_tui.model.outcomes import Outcome
from mtt_tui.reports.case_text import case_as_text, outcome
from mtt_tui.reports.headline import caveats, engine_names
from mtt_tui.reports.overview import Findings
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import visible

_LONGEST_NAME = 120


def junit_xml(findings: Findings) -> Iterator[str]:
    run = findings.run
    elements = [_element(run, position) for position in range(len(run.cases))]
    tally = Counter(elements)
    # Jenkins's junit-10.xsd has `skipped` on a suite alone, and no place for a case's file or line.
    counts = f'tests="{len(elements)}" failures="{tally["failure"]}" errors="{tally["error"]}"'
    truth = run.record.spec.truth
    suite = _xml(f"{truth.name} · {engine_names(findings.overview)}")
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="mtt" {counts}>\n'
    yield f'<testsuite name="{suite}" {counts} skipped="{tally["skipped"]}"'
    yield f' timestamp="{_xml(run.record.started)}">\n<properties>\n'
    for name, value in _properties(findings):
        yield f'<property name="{name}" value="{_xml(value)}"/>\n'
    yield "</properties>\n"
    group = _xml(truth.stem)
    for position, (case, element) in enumerate(zip(run.cases, elements, strict=True)):
        start = f'<testcase classname="{group}" name="{_xml(_name(case))}"'
        yield f"{start}>{_problem(run, position, element)}</testcase>\n" if element else f"{start}/>\n"
    yield "</testsuite>\n</testsuites>\n"


def _element(run: ScoredRun, position: int) -> str | None:
    """`error` where an engine gave no answer, `failure` where it gave a wrong one, `None` for a pass."""
    verdict = run.verdicts[position]
    if verdict and verdict.unscored:
        return "skipped"
    if verdict and verdict.is_pass:
        return None
    if verdict is None or not verdict.is_answered:
        return "error"
    return "skipped" if position in run.known else "failure"


def _name(case: Case) -> str:
    """The key makes it unique, and keeps it the same when the row moves or its labels change."""
    return f"{(case.text or case.audio)[:_LONGEST_NAME]} [{case.key[:12]}]"


def _problem(run: ScoredRun, position: int, element: str) -> str:
    verdict = run.verdicts[position]
    message = outcome(run, position)
    if element == "skipped" and position in run.known:
        message = f"Known failure: {run.known[position] or message}"
    attributes = f'type="{verdict.outcome if verdict else Outcome.UNANSWERED}" message="{_xml(message)}"'
    return f"<{element} {attributes}>{_escaped(case_as_text(run, position))}</{element}>"


def _properties(findings: Findings) -> Iterator[tuple[str, str]]:
    overview = findings.overview
    yield "mode", overview["mode"]
    yield from ((f"{role}_engine", label) for role, label in overview["engines"].items() if label)
    yield from ((f"rule.{number}", rule) for number, rule in enumerate(overview["rules"], 1))
    yield from ((f"caveat.{number}", note) for number, note in enumerate(caveats(overview), 1))


def _xml(text: str) -> str:
    return _escaped(visible(text))


def _escaped(shown: str) -> str:
    """XML forbids these two even as references; `visible` has replaced the others that it forbids."""
    escaped = escape(shown)
    return escaped if escaped.isascii() else escaped.replace("\ufffe", "�").replace("\uffff", "�")
