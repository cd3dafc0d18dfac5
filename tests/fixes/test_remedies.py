"""Teaching values makes only sentences that a person could have written."""

from pathlib import Path

import pytest

from mtt_tui.diagnosis.root_causes.knowledge import Knowledge
from mtt_tui.fixes.remedies import teach_values
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.model.cases import Case
from mtt_tui.runs.scored import ScoredRun
from tests.diagnosis.answered import answer, answered_run

PROJECT = """<project xmlns:nuance="https://nuance.com">
  <ontology><concepts><concept name="city"/>
    <concept name="to"><relations><relation type="isA" conceptref="city"/></relations></concept>
  </concepts></ontology>
  <dictionaries>
    <dictionary conceptref="city">
      <entry literal="Oslo" value="OSL"/>
      <!-- more to come -->
    </dictionary>
  </dictionaries>
  <samples>
    <sample intentref="go">fly to <annotation conceptref="to">Oslo</annotation></sample>
  </samples>
</project>
"""


def marked(example):
    text, entities = parse_markup(example)
    return Case(text, "ask", entities)


@pytest.mark.parametrize(
    ("samples", "case", "made"),
    [
        (
            ["a seat to [rome](city) today", "leave from [lima](city)"],
            "fly to [bari](city)",
            ["a seat to bari today"],
        ),
        (["I am a [cook](job)"], "my job is [to serve butter](job)", []),
        (["I am a [cook](job)"], "she is an [engineer](job)", []),
        (["go to [rome](city) by bus"], "go to [bari](city) and back", []),
        (["payments on [monday](when)", "bills on [friday](when)"], "sums on [the old feast](when)", []),
        (["payments on [boxing](eStartDate)"], "sums on [the old feast](eStartDate)", []),
        (["send [5 euros](sum) now", "wire [$20](sum) now"], "please send [a fiver](sum) now", []),
        (["well [yes](answer)", "well [no](answer) thanks"], "oh well [not interested](answer)", []),
    ],
)
def test_a_value_goes_only_where_it_keeps_the_meaning_and_the_grammar(samples, case, made):
    row = marked(case)
    run = answered_run([(row, answer(row.text, "ask"))], training=list(map(marked, samples)))
    lesson = teach_values(Knowledge(run), {0: [0]})
    assert [sample.text for sample in (lesson.added if lesson else ())] == made


def test_a_list_entitys_new_value_goes_into_its_dictionary(mtt, bench):
    Path("project.trsx").write_text(PROJECT)
    truth = bench.truth(("fly to B & B", "go", {"to": {"literal": "B & B", "canonical": "BNB"}}))
    run = ScoredRun.load(Path(mtt("run", truth, "--nlu-engine", bench.nlu({}), "--json").json["run"]))
    workspace = RunWorkspace(run)
    workspace.teach(teach_values(Knowledge(run), {0: [0]}))
    plan = RunWorkspace(run).plan_save()
    assert plan.note == "The dictionary city gains B & B."
    workspace.save(plan)
    entry = '-->\n      <entry literal="B &amp; B" value="BNB"/>'
    assert Path("project.trsx").read_text() == PROJECT.replace("-->", entry)
