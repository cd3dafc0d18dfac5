"""Protobuf messages from tables, built at run time, so that no generated code ties us to one protobuf."""

from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory, struct_pb2
from google.protobuf.message import DecodeError

from mtt_tui.model.cases import Json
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
