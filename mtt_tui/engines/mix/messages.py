"""The fields of Mix's messages that mtt sends or reads. Protobuf skips any others."""

from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, struct_pb2
from google.protobuf.message import DecodeError

from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import EngineError

Fields = Mapping[int, str]
"""By number: `[optional|repeated|map] TYPE NAME`. `optional` sends even a zero; a map's keys are strings."""

_Field = descriptor_pb2.FieldDescriptorProto
_SCALARS = {
    "bool": _Field.TYPE_BOOL,
    "bytes": _Field.TYPE_BYTES,
    "float": _Field.TYPE_FLOAT,
    "int32": _Field.TYPE_INT32,
    "string": _Field.TYPE_STRING,
    "uint32": _Field.TYPE_UINT32,
}


class Schema:
    """Converts between the wire and protobuf's JSON form, in which bytes are Base64."""

    def __init__(
        self, package: str, messages: Mapping[str, Fields], enums: Mapping[str, Mapping[int, str]]
    ) -> None:
        self._package = package
        file = descriptor_pb2.FileDescriptorProto(
            name=f"{package}.proto", package=package, syntax="proto3", dependency=[struct_pb2.DESCRIPTOR.name]
        )
        for name, values in enums.items():
            enum = file.enum_type.add(name=name)
            for number, value in values.items():
                enum.value.add(name=value, number=number)
        for name, fields in messages.items():
            _add_fields(file.message_type.add(name=name), fields)
        # A pool of our own cannot clash with Nuance's generated modules in the same process.
        self._pool = descriptor_pool.DescriptorPool()
        self._pool.AddSerializedFile(struct_pb2.DESCRIPTOR.serialized_pb)
        self._pool.AddSerializedFile(file.SerializeToString())

    def encode(self, name: str, fields: Mapping[str, Json]) -> bytes:
        return bytes(json_format.ParseDict(dict(fields), self._new(name)).SerializeToString())

    def decode(self, name: str, data: bytes) -> dict[str, Json]:
        message = self._new(name)
        try:
            message.ParseFromString(data)
            return json_format.MessageToDict(message)
        except (DecodeError, json_format.Error, ValueError):
            raise EngineError(f"The answer is not a valid {self._package}.{name} message.") from None

    def _new(self, name: str) -> Any:
        return message_factory.GetMessageClass(self._pool.FindMessageTypeByName(f"{self._package}.{name}"))()


def _add_fields(message: descriptor_pb2.DescriptorProto, fields: Fields) -> None:
    for number, declaration in fields.items():
        *modifier, kind, name = declaration.split()
        many = modifier in (["repeated"], ["map"])
        label = _Field.LABEL_REPEATED if many else _Field.LABEL_OPTIONAL
        field = message.field.add(name=name, number=number, label=label)
        if modifier == ["map"]:
            entry = message.nested_type.add(name=f"{name.title()}Entry", options={"map_entry": True})
            _add_fields(entry, {1: "string key", 2: f"{kind} value"})
            kind = entry.name
        elif modifier == ["optional"]:
            field.oneof_index = len(message.oneof_decl)
            message.oneof_decl.add(name=f"has_{name}")
        if kind in _SCALARS:
            field.type = _SCALARS[kind]
        else:
            field.type_name = kind


_STATUS = {1: "uint32 code", 2: "string message", 3: "string details"}

NLU = Schema(
    "nuance.nlu.v1",
    {
        "InterpretRequest": {
            1: "InterpretationParameters parameters",
            2: "ResourceReference model",
            3: "repeated InterpretationResource resources",
            10: "InterpretationInput input",
        },
        "InterpretationParameters": {
            1: "EnumInterpretationResultType interpretation_result_type",
            12: "uint32 max_interpretations",
        },
        "ResourceReference": {1: "EnumResourceType type", 2: "string uri"},
        "InterpretationResource": {1: "ResourceReference external_reference", 2: "string inline_wordset"},
        "InterpretationInput": {1: "optional string text", 2: "Packed asr_result"},
        # The layout of google.protobuf.Any, whose JSON form would unpack the bytes and lose unknown fields.
        "Packed": {1: "string type_url", 2: "bytes value"},
        "InterpretResponse": {1: "Status status", 3: "InterpretResult result"},
        "Status": _STATUS,
        "InterpretResult": {
            1: "string literal",
            2: "repeated Interpretation interpretations",
            3: "bool sensitive",
            11: "string formatted_literal",
        },
        "Interpretation": {1: "SingleIntentInterpretation single_intent_interpretation"},
        "SingleIntentInterpretation": {
            2: "string intent",
            3: "float confidence",
            4: "EnumOrigin origin",
            5: "map SingleIntentEntityList entities",
        },
        "SingleIntentEntityList": {1: "repeated SingleIntentEntity entities"},
        "SingleIntentEntity": {
            1: "TextRange text_range",
            3: "float confidence",
            4: "EnumOrigin origin",
            5: "map SingleIntentEntityList entities",
            6: "string string_value",
            7: ".google.protobuf.Struct struct_value",
            8: "string literal",
            9: "bool sensitive",
            11: "string formatted_literal",
        },
        "TextRange": {1: "uint32 start_index", 2: "uint32 end_index"},
    },
    {
        "EnumInterpretationResultType": {0: "UNDEFINED", 1: "SINGLE_INTENT"},
        "EnumResourceType": {0: "UNDEFINED_RESOURCE_TYPE", 1: "SEMANTIC_MODEL", 3: "COMPILED_WORDSET"},
        "EnumOrigin": {0: "UNKNOWN", 1: "GRAMMAR", 2: "STATISTICAL"},
    },
)

ASR = Schema(
    "nuance.asr.v1",
    {
        "RecognitionRequest": {1: "RecognitionInitMessage recognition_init_message", 3: "bytes audio"},
        "RecognitionInitMessage": {
            1: "RecognitionParameters parameters",
            2: "repeated RecognitionResource resources",
            4: "string user_id",
        },
        "RecognitionParameters": {
            1: "string language",
            2: "string topic",
            3: "AudioFormat audio_format",
            4: "EnumUtteranceDetectionMode utterance_detection_mode",
            6: "RecognitionFlags recognition_flags",
            9: "uint32 utterance_end_silence_ms",
            10: "optional float speech_detection_sensitivity",
            16: "Formatting formatting",
        },
        "AudioFormat": {1: "PCM pcm"},
        "PCM": {1: "uint32 sample_rate_hz"},
        "RecognitionFlags": {
            1: "bool auto_punctuate",
            5: "bool discard_speaker_adaptation",
            10: "bool filter_wakeup_word",
        },
        "Formatting": {1: "string scheme", 2: "map bool options"},
        "RecognitionResource": {
            1: "ResourceReference external_reference",
            2: "string inline_wordset",
            3: "string builtin",
            6: "optional float weight_value",
            8: "WakeupWord wakeup_word",
        },
        "ResourceReference": {1: "EnumResourceType type", 2: "string uri"},
        "WakeupWord": {1: "repeated string words"},
        # The result stays bytes here, so that NLU can be given exactly what ASR sent.
        "RecognitionResponse": {1: "Status status", 3: "optional bytes result"},
        "Status": _STATUS,
        "Result": {
            1: "EnumResultType result_type",
            2: "uint32 abs_start_ms",
            3: "uint32 abs_end_ms",
            5: "repeated Hypothesis hypotheses",
            6: "DataPack data_pack",
            7: "repeated bytes notifications",
        },
        "Hypothesis": {
            1: "optional float confidence",
            2: "optional float average_confidence",
            3: "bool rejected",
            4: "string formatted_text",
            5: "string minimally_formatted_text",
            6: "repeated Word words",
            10: "string detected_wakeup_word",
        },
        "Word": {1: "string text", 2: "optional float confidence", 3: "uint32 start_ms", 4: "uint32 end_ms"},
        "Notification": {
            1: "int32 code",
            2: "EnumSeverityType severity",
            3: "LocalizedMessage message",
            4: "map string data",
        },
        "LocalizedMessage": {1: "string locale", 2: "string message"},
        "DataPack": {1: "string language", 2: "string topic", 3: "string version", 4: "string id"},
    },
    {
        "EnumUtteranceDetectionMode": {0: "SINGLE", 1: "MULTIPLE", 2: "DISABLED"},
        "EnumResultType": {0: "FINAL", 1: "PARTIAL", 2: "IMMUTABLE_PARTIAL"},
        "EnumSeverityType": {
            0: "SEVERITY_UNKNOWN",
            10: "SEVERITY_ERROR",
            20: "SEVERITY_WARNING",
            30: "SEVERITY_INFO",
        },
        "EnumResourceType": {
            0: "UNDEFINED_RESOURCE_TYPE",
            2: "COMPILED_WORDSET",
            3: "DOMAIN_LM",
            4: "SPEAKER_PROFILE",
            6: "SETTINGS",
        },
    },
)
