"""Fills the template. All but the case list is plain HTML, which reads without JavaScript."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from mtt_tui.diagnosis.thresholds import Curve
from mtt_tui.model.annotations import Json
from mtt_tui.model.outcomes import Outcome
from mtt_tui.model.summary import Overview
from mtt_tui.reports import headline
from mtt_tui.reports.confidence import curve_words
from mtt_tui.reports.effort import effort_rows
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.page.brief import brief
from mtt_tui.reports.page.case_rows import page_clips, page_data
from mtt_tui.reports.page.charts import bar_charts, cause_bars, confidence_columns
from mtt_tui.reports.tables import columns_of
from mtt_tui.reports.views import VIEWS
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, percent, visible

# By the short names that `headline.rates` gives: a title, and the key of the interval.
_RATES = {
    "pass": ("Pass rate", "pass_rate"),
    "actions": ("Action accuracy", "actions.accuracy"),
    "intent": ("Intent accuracy", "intent.accuracy"),
    "in scope": ("In-scope accuracy", "scope.in_scope_accuracy"),
    "out of scope": ("Out-of-scope recall", "scope.out_of_scope_recall"),
    "entity F1": ("Entity F1", "entities.f1"),
    "WER": ("Word error rate", "word_error_rate"),
    "CER": ("Character error rate", "word_error_rate"),
}
# A key of the bands' rates, its title, and its colour.
_CURVES = (
    ("accuracy", "intent accuracy", "accent"),
    ("in_scope_accuracy", "in scope right", "good"),
    ("out_of_scope_recall", "out of scope rejected", "warn"),
    ("wrongly_accepted", "wrongly accepted", "bad"),
)
_SHOWN = {Outcome.ASR_FALLBACK: "fallback"}
_TONES = {Outcome.PASSED: "good", Outcome.FAILED: "bad", Outcome.UNSCORED: "quiet"}


def report_html(findings: Findings) -> Iterator[str]:
    run, overview = findings.run, findings.overview
    groups: list[tuple[str, Iterable[int]]] = []

    def group(title: str, positions: Iterable[int]) -> int:
        groups.append((title, positions))
        return len(groups) - 1

    style, script, columns = _asset("report.css"), _asset("report.js"), confidence_columns(run)
    clips = page_clips(run, findings.audio_megabytes or run.record.options.embed_audio)
    template = _environment().from_string(_asset("report.html"))
    return template.generate(
        style=Markup(style),
        style_hash=_hash(style),
        script=Markup(script),
        script_hash=_hash(script),
        overview=overview,
        brief=brief(findings),
        truth=run.record.spec.truth.name,
        mode=run.record.spec.mode.title_text,
        started=f"{datetime.fromisoformat(run.record.started):%Y-%m-%d %H:%M %Z}",
        engines=headline.engine_roles(overview),
        untested=headline.untested_lines(overview),
        rates=list(_rates(overview)),
        parts=list(_parts(run, overview)),
        gates=[(gate["passed"], f"Gate: {gate['sentence']}") for gate in overview["gates"]],
        caveats=[*headline.caveats(overview), *filter(None, [clips.note])],
        has_clips=bool(clips.sounds),
        cause_caveats=findings.diagnosis.explanation.caveats,
        causes=cause_bars(findings),
        cause_count=len(findings.diagnosis.causes),
        columns=columns,
        curves=[line for line in _CURVES if line[0] in dict(columns_of(VIEWS["confidence"].columns, run))],
        curve_words=curve_words(run, Curve.of(run)) if columns else "",
        tallest=max((max(column.right, column.wrong) for column in columns), default=0),
        charts=bar_charts(run, lambda: findings.suspects),
        provenance=[*effort_rows(overview), *_provenance(run)],
        group=group,
        # A generator, read at the end of the page, when every link has named its group.
        data=page_data(findings, groups, clips.sounds),
    )


def _environment() -> Environment:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters.update(counted=counted, percent=percent, width=lambda share: f"{share:.2%}")
    return environment


def _asset(name: str) -> str:
    return files("mtt_tui.reports.page").joinpath(name).read_text("utf-8")


def _hash(source: str) -> str:
    """The Content Security Policy allows this one source and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _rates(overview: Overview) -> Iterator[tuple[str, str, str]]:
    for name, rate in headline.rates(overview):
        title, key = _RATES[name]
        ends = headline.shown_intervals(overview)[key]
        yield title, rate, f"95% interval {percent(ends['low'])} to {percent(ends['high'])}" if ends else ""


def _parts(run: ScoredRun, overview: Overview) -> Iterator[dict[str, Json]]:
    """The segments of the bar under the rates."""
    known = sum(verdict.outcome is Outcome.FAILED for p in run.known if (verdict := run.verdicts[p]))
    start = 0.0
    for outcome, count in headline.outcome_counts(overview).items():
        if count:
            label, share = headline.outcome_label(outcome, count), count / overview["transactions"]["count"]
            label += f", {known:,} of them known" if known and outcome is Outcome.FAILED else ""
            yield {
                "tone": _TONES.get(outcome, "warn"),
                "label": label,
                "show": _SHOWN.get(outcome, outcome),
                "start": start,
                "share": share,
            }
            start += share


def _provenance(run: ScoredRun) -> Iterator[tuple[str, str | None]]:
    record = run.record
    for role, info in record.engines.items():
        yield f"{role} model", info.model
        yield f"{role} version", info.version
    yield "Run", run.folder.name
    yield "Command", record.command
    yield "Git commit", record.git_commit
    yield "mtt", record.mtt_version
