"""A run's latency, tokens, cost and steadiness, in words."""

from collections.abc import Iterator, Mapping

from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Answers
from mtt_tui.model.summary import Summary
from mtt_tui.text.display import counted, percent

_NOTICEABLE = 0.1
_FURTHER = "for probes, repeats and the like"


def effort_rows(summary: Summary) -> Iterator[tuple[str, str]]:
    """A label and a line for each figure that is known."""
    if (latency := summary.get("latency")) and latency["count"]:
        yield "Latency", _latency(latency)
    if (tokens := summary.get("tokens")) and tokens["total"] is not None:
        yield "Tokens", _tokens(tokens)
    if (cost := summary.get("cost")) and cost["total"] is not None:
        yield "Cost", _cost(cost)
    if (repeats := summary.get("repeats")) and repeats["times"] > 1:
        yield "Repeats", _repeats(repeats)


def effort_words(answers: Answers) -> str:
    """For one case, unless it was all but free."""
    parts = []
    for role, answer in (("ASR", answers.asr), ("NLU", answers.nlu)):
        if (usage := answer and answer.usage) and (usage.input_tokens or (usage.seconds or 0) >= _NOTICEABLE):
            tokens = f", {usage.input_tokens or 0:,} tokens in and {usage.output_tokens or 0:,} out"
            parts.append(f"{role} {duration(usage.seconds or 0)}" + (tokens if usage.input_tokens else ""))
    return " · ".join(parts)


def duration(seconds: float) -> str:
    return f"{amount(seconds * 1000)} ms" if seconds < 1 else f"{amount(seconds)} s"


def amount(value: float) -> str:
    """To three digits, and never in powers of ten."""
    return f"{float(f'{value:.3g}'):,.9f}".rstrip("0").rstrip(".")


def _latency(latency: Mapping[str, Json]) -> str:
    line = f"median {duration(latency['median'])}, 95% within {duration(latency['p95'])}"
    if latency["asr"]["count"] and latency["nlu"]["count"]:
        line += f"; NLU's median is {duration(latency['nlu']['median'])}"
    at_once = f", up to {latency['at_once']} at once" if latency["at_once"] > 1 else ""
    return f"{line} ({latency['count']:,} timed{at_once})"


def _tokens(tokens: Mapping[str, Json]) -> str:
    line = f"{tokens['input']:,} in, {tokens['output']:,} out; {tokens['per_case']:,.0f} a case"
    further = tokens.get("in_all", 0) - tokens["total"]
    return f"{line}; {further:,} more {_FURTHER}" if further > 0 else line


def _cost(cost: Mapping[str, Json]) -> str:
    line = f"{amount(cost['total'])} at your prices"
    if (further := round(cost["total"] - (cost.get("scored", cost["total"]) or 0), 8)) > 0:
        line += f", {amount(further)} of it {_FURTHER}"
    return line if cost["per_1000"] is None else f"{line}; {amount(cost['per_1000'])} for 1,000 cases"


def _repeats(repeats: Mapping[str, Json]) -> str:
    if not repeats["count"]:
        return "no case has been answered twice"
    cases = f"{counted(repeats['count'], 'case')} asked {repeats['times']} times"
    if not repeats["changed"]:
        return f"no answer changed in {cases}"
    changed = f"{repeats['changed']:,} ({percent(repeats['changed_rate'])})"
    return f"the answer changed for {changed} of {cases}; {repeats['flipped']:,} both passed and failed"
