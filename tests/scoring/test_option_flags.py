def test_a_weak_intent_passes_as_a_rejection_only_with_a_threshold(mtt, bench):
    # https://github.com/codeforequity-at/botium-core/issues/257
    bench.truth(("purple spoon", "NO_INTENT"))
    command = (
        "run",
        "truth.tsv",
        "--nlu-engine",
        bench.nlu({"$default": {"intent": "iBook", "confidence": 0.08}}),
    )

    strict = mtt(*command, "--out", "with", "--threshold", "0.2", "--json")
    assert (strict.status, strict.json["under_threshold"]) == (0, 1)
    assert "Threshold 0.2: a less confident intent counts as NO_INTENT" in strict.json["rules"]
    assert bench.cases("with")[0]["rejected"] == {"intent": "iBook", "confidence": 0.08, "threshold": 0.2}

    assert mtt(*command, "--out", "without").status == 1
    intent = bench.cases("without")[0]["intent"]
    assert (intent["got"], intent["confidence"]) == ("iBook", 0.08)


def test_ignored_entities_and_the_reject_intent_come_from_flags(mtt, bench):
    bench.truth(("to Oslo today", "other", {"city": "Lima", "day": ""}))
    engine = bench.nlu({"$default": {"intent": "book", "confidence": 0.1, "entities": [["city", "Oslo"]]}})
    flags = (
        "--ignore-entity",
        "city",
        "--ignore-entity",
        "day",
        "--threshold",
        "0.5",
        "--reject-intent",
        "other",
    )
    outcome = mtt("run", "truth.tsv", "--nlu-engine", engine, "--json", *flags)
    summary = outcome.json
    assert (outcome.status, summary["unscored"]["found_entities"], summary["any_value_entities"]) == (0, 1, 0)
