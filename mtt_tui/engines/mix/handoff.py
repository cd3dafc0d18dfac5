"""Mix ASR's result on its way to Mix NLU, as text that a run can store."""

from mtt_tui.model.answers import Transcript

_TYPE_URL = "type.googleapis.com/nuance.asr.v1.Result"


def packed(result_base64: str) -> str:
    return f"{_TYPE_URL} {result_base64}"


def unpacked(heard: Transcript | None) -> dict[str, str] | None:
    """NLU's `asr_result`, unless another vendor's recogniser was used."""
    type_url, _, value = (heard.handoff or "" if heard else "").partition(" ")
    return {"typeUrl": type_url, "value": value} if type_url == _TYPE_URL else None
