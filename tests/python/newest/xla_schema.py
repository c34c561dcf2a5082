"""XLA's own schema, from the descriptors in jaxlib's library, and opdiff's, from its .proto file."""

import functools
import mmap
import re
from pathlib import Path

import jaxlib
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from support import ROOT

END = b"b\x06proto3"


def find_descriptor(library, name):
    """A descriptor starts with its file's name and its package, and ends with its syntax."""
    start = library.find(b"\n" + bytes([len(name)]) + name.encode() + b"\x12")
    if start < 0:
        return None
    return descriptor_pb2.FileDescriptorProto.FromString(library[start : library.find(END, start) + len(END)])


def add_file(pool, library, name):
    if name.startswith("google/protobuf/"):
        module = __import__(name.removesuffix(".proto").replace("/", ".") + "_pb2", fromlist=["DESCRIPTOR"])
        pool.AddSerializedFile(module.DESCRIPTOR.serialized_pb)
        return
    file = find_descriptor(library, name)
    assert file, f"jaxlib's library holds no descriptor of {name}"
    for dependency in file.dependency:
        add_file(pool, library, dependency)
    pool.Add(file)


@functools.cache
def module_class():
    """HloModuleProto"""
    largest = max(Path(jaxlib.__file__).parent.rglob("*.so"), key=lambda path: path.stat().st_size)
    pool = descriptor_pool.DescriptorPool()
    with largest.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as library:
        add_file(pool, library, "xla/service/hlo.proto")
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("xla.HloModuleProto"))


def own_schema():
    """By message: the type of each (field, number), and by enum the set of (value, number)."""
    text = (ROOT / "core/read/hlo/hlo.proto").read_text()
    fields, enums = {}, {}
    for message, body in re.findall(r"^message (\w+) \{(|.*?^)\}", text, re.M | re.S):
        rows = re.findall(r"^  (?:repeated |optional )?([\w.]+) (\w+) = (\d+);", body, re.M)
        fields[message] = {(name, int(number)): kind for kind, name, number in rows}
        for enum, values in re.findall(r"enum (\w+) \{(.*?)\}", body, re.S):
            enums[f"{message}.{enum}"] = {(name, int(number)) for name, number in re.findall(r"(\w+) = (\d+)", values)}
    return fields, enums


def unread(theirs, ours, schema, seen):
    """The fields and enum values at or below one of XLA's messages that our message of that place lacks."""
    fields, enums = schema
    if ours == "Ignored" or (theirs.full_name, ours) in seen:
        return
    seen.add((theirs.full_name, ours))
    for field in theirs.fields:
        kind = fields[ours].get((field.name, field.number))
        if kind is None:
            yield field.full_name
        elif field.message_type:
            yield from unread(field.message_type, kind, schema, seen)
        elif field.enum_type:
            known = enums[kind if "." in kind else f"{ours}.{kind}"]
            values = (value for value in field.enum_type.values if (value.name, value.number) not in known)
            yield from (f"{field.enum_type.full_name}.{value.name}" for value in values)
