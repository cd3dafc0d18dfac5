import pytest

from tests.benchmarks.resilience import FAULTS, is_sound, measure


@pytest.mark.slow
def test_faults_and_kills_change_no_verdict_and_repeat_only_the_model_check(tmp_path):
    result = measure(tmp_path, rows=200, kills=3, seed=1)
    assert is_sound(result, kills=3), result
    assert result["faults"].keys() == FAULTS.keys()
    assert result["clean_statuses"].keys() == {"passed", "failed"}
    assert result["stored_at_each_kill"][-1] > 0
