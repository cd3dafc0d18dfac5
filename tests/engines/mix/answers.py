"""Mix's answers: in their JSON form, and from that on the wire."""

from tests.engines.mix.wire import message, structure


def mention(literal, start=None, value=None, children=None):
    found = {"literal": literal, "formattedLiteral": literal, "entities": entity_map(children or [])}
    if start is not None:
        found |= {"textRange": {"startIndex": start, "endIndex": start + len(literal)}, "confidence": 0.95}
    if value is not None:
        found["structValue" if isinstance(value, dict) else "stringValue"] = value
    return found


def entity_map(named):
    entities = {}
    for name, found in named:
        entities.setdefault(name, {"entities": []})["entities"].append(found)
    return entities


def response(text, *readings, message="OK", details=""):
    """Readings are (intent, confidence, [(name, mention)])."""
    interpretations = [
        {"singleIntentInterpretation": {"intent": intent, "confidence": score, "entities": entity_map(named)}}
        for intent, score, named in readings
    ]
    return {
        "status": {"code": 200, "message": message, "details": details},
        "result": {"literal": text, "interpretations": interpretations},
    }


def from_prediction(prediction):
    """Only the outermost entity of a chain gets a range, and only the innermost a value."""

    def nested(entity, names, start):
        if len(names) == 1:
            return names[0], mention(entity.literal, start, entity.value or None)
        return names[0], mention(entity.literal, start, children=[nested(entity, names[1:], None)])

    named = [nested(entity, entity.name.split(":"), entity.start) for entity in prediction.entities]
    return response(prediction.text, *((r.intent, r.confidence, named) for r in prediction.ranking))


def nlu_bytes(answer):
    if isinstance(answer, bytes):
        return answer
    result = answer.get("result")
    if result is not None:
        readings = [each["singleIntentInterpretation"] for each in result["interpretations"]]
        singles = [message((2, r["intent"]), (3, float(r["confidence"])), *_entities(r)) for r in readings]
        result = message((1, result["literal"]), *((2, message((1, single))) for single in singles))
    return message((1, _status(**answer["status"])), (3, result), (13, b"internal"))


def _entities(holder):
    return [
        (5, message((1, name), (2, message(*((1, _entity(each)) for each in found["entities"])))))
        for name, found in holder["entities"].items()
    ]


def _entity(found):
    span, fields = found.get("textRange"), found.get("structValue")
    return message(
        (1, span and message((1, span["startIndex"]), (2, span["endIndex"]))),
        (3, found.get("confidence")),
        *_entities(found),
        (6, found.get("stringValue")),
        (7, fields and structure(fields)),
        (8, found["literal"]),
        (11, found["formattedLiteral"]),
    )


def _status(**status):
    return message((1, status["code"]), (2, status.get("message")), (3, status.get("details")))


def asr_status(code, text=""):
    return message((1, _status(code=code, message=text)))


def asr_result(*texts, partial=False):
    """A bare `Result`. It starts with a field that no client knows, which re-encoding would move or drop."""
    hypotheses = [(5, message((1, 0.75), (4, text), (5, text.replace("9", "nine")))) for text in texts]
    return message((99, b"from a newer server"), (1, 1 if partial else None), *hypotheses)


def asr_heard(*texts, partial=False):
    return message((3, asr_result(*texts, partial=partial)))
