import json
from pathlib import Path


def test_a_line_that_cases_share_is_named_once(bench, mtt):
    examples = [{"text": text, "intent": "yes"} for text in "abc"]
    Path("flat.json").write_text(json.dumps({"rasa_nlu_data": {"common_examples": examples}}))
    ran = mtt("run", "flat.json", "--nlu-engine", bench.nlu({"$default": {"intent": "no"}}))

    printed = mtt("report", "--by", "cause").out

    assert ran.status == 1, ran.err
    assert "line 1" in printed
    assert "1, 1" not in printed
