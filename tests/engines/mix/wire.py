"""Protobuf by hand and by field number, so that the stand-in shares no definition with the engine."""

import struct
from collections import defaultdict


def varint(number):
    data = bytearray()
    while number > 127:
        data.append(number & 127 | 128)
        number >>= 7
    return bytes([*data, number])


def message(*fields):
    """Fields are (number, value); a float is 32 bits, and `None` is left out."""
    data = b""
    for number, value in fields:
        if isinstance(value, float):
            data += varint(number << 3 | 5) + struct.pack("<f", value)
        elif isinstance(value, int):
            data += varint(number << 3) + varint(value)
        elif value is not None:
            content = value.encode() if isinstance(value, str) else value
            data += varint(number << 3 | 2) + varint(len(content)) + content
    return data


def structure(fields):
    """A google.protobuf.Struct."""

    def value(item):
        if isinstance(item, dict):
            return message((5, structure(item)))
        if isinstance(item, bool):
            return message((4, item))
        return message((3, item)) if isinstance(item, str) else b"\x11" + struct.pack("<d", item)

    return message(*((1, message((1, name), (2, value(item)))) for name, item in fields.items()))


class Fields:
    def __init__(self, data):
        self.all, self._data, self._at = defaultdict(list), data, 0
        while self._at < len(data):
            number, kind = divmod(self._varint(), 8)
            if kind == 0:
                self.all[number].append(self._varint())
            elif kind == 5:
                self.all[number].append(round(struct.unpack("<f", self._take(4))[0], 6))
            else:
                assert kind == 2
                self.all[number].append(self._take(self._varint()))

    def get(self, number, default=None):
        return (self.all.get(number) or [default])[-1]

    def text(self, number):
        return self.get(number, b"").decode()

    def inner(self, number):
        return Fields(self.get(number, b""))

    def each(self, number):
        return [Fields(data) for data in self.all[number]]

    def _take(self, size):
        self._at += size
        return self._data[self._at - size : self._at]

    def _varint(self):
        byte = self._take(1)[0]
        return byte if byte < 128 else byte - 128 + (self._varint() << 7)
