"""Protobuf's message classes, from a table of the fields that pirls writes or reads."""

from collections.abc import Mapping
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto


def message_classes(package: str, messages: Mapping[str, str]) -> dict[str, Any]:
    """A message's fields are such as `dims:int64[]=1 name:string=8`. An enum is written as an `int32`.

    Generated code would tie pirls to one release of `protobuf`, and Paddle 2 may pin an old one.
    """
    file = FileDescriptorProto(name=f"pirls/{package}.proto", package=f"pirls.{package}")
    for name, fields in messages.items():
        message = file.message_type.add(name=name)
        for spelled in fields.split():
            label, type, number = spelled.replace("=", ":").split(":")
            field = message.field.add(name=label, number=int(number))
            field.label = Field.LABEL_REPEATED if type.endswith("[]") else Field.LABEL_OPTIONAL
            if (type := type.removesuffix("[]")) in messages:
                field.type, field.type_name = Field.TYPE_MESSAGE, f".{file.package}.{type}"
            else:
                field.type = getattr(Field, f"TYPE_{type.upper()}")
    return {name.rpartition(".")[2]: each for name, each in message_factory.GetMessages([file]).items()}
