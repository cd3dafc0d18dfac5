from mtt_tui.diagnosis.nearest import Nearest
from mtt_tui.diagnosis.unseen import value_overlap
from mtt_tui.runs.scored import ScoredRun
from tests.experiments.project import FLIGHTS, latest


def test_a_pooled_case_has_what_the_run_of_its_fold_has(cross_validate, trainer):
    cross_validate(FLIGHTS, "-f", 3)
    pooled = ScoredRun.load(latest().pooled_run)
    folds = [ScoredRun.load(cell.run_folder) for cell in latest().cells]

    def neighbours(run):
        nearest = Nearest(run)
        return {
            case.key: [(each.sample.key, each.similarity) for each in nearest.of(position)]
            for position, case in enumerate(run.cases)
        }

    found = neighbours(pooled)
    assert any(found.values())
    assert found == {key: near for fold in folds for key, near in neighbours(fold).items()}
    for side in ("seen", "unseen"):
        assert 0 < value_overlap(pooled)[side] == sum(value_overlap(fold)[side] for fold in folds)
