"""Convert suites, requests and responses to and from JSON.

Decoding builds only arrays, containers and the records of `stored_keys`.
"""

import base64
import json
import types
import typing
import zlib
from collections.abc import Callable
from dataclasses import fields
from functools import cache, partial
from typing import Annotated, Any, TypeVar

import numpy as np

from bayeslab.checking.normalization import MAX_INTEGER_BITS
from bayeslab.checking.protocol import RunRequest, RunResponse
from bayeslab.checking.stored_keys import RECORDS

T = TypeVar("T")

_TAGS = {record_type: tag for tag, (record_type, _) in RECORDS.items()}
_FIELD_NAMES = {
    tag: {key: name for name, key in keys.items()} for tag, (_, keys) in RECORDS.items()
}
_DTYPES = {"b": np.bool_, "i": np.int64, "f": np.float64, "U": np.str_, "O": np.object_}
_BYTE_FORMATS = {"i": "<i8", "f": "<f8"}
# A request is decoded again for every answer, and parsing this many numbers takes a millisecond.
MIN_COMPRESSED_ARRAY_SIZE = 4096


def dumps(record: Any) -> bytes:
    """Return `record` as JSON. In a RunRequest, large numeric arrays are compressed bytes."""
    content = _encode(record, should_compress=isinstance(record, RunRequest))
    return json.dumps(content, separators=(",", ":")).encode()


def loads(data: bytes | str, kind: type[T]) -> T:
    """Decode `data` as a `kind`, or raise ValueError. A RunResponse is treated as untrusted."""
    try:
        record = _decode(json.loads(data), is_trusted=kind is not RunResponse)
    except (TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"malformed {kind.__name__}") from error
    if not isinstance(record, kind):
        raise ValueError(f"not a {kind.__name__}")
    return record


def decode_value(data: bytes) -> Any:
    """Decode trusted `data` that `dumps` made from any value."""
    return _decode(json.loads(data), is_trusted=True)


def _encode(value: Any, should_compress: bool) -> Any:
    """JSON's arrays stand for tuples, and its objects for everything that needs a tag."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        return _encode_array(value, should_compress)
    encode = partial(_encode, should_compress=should_compress)
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    if isinstance(value, list):
        return {"list": [encode(item) for item in value]}
    if isinstance(value, set):
        return {"set": sorted(map(encode, value), key=repr)}
    if isinstance(value, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if type(value) not in _TAGS:
        raise TypeError(f"a {type(value).__name__} cannot be stored in a test suite")
    tag, content = _TAGS[type(value)], {}
    for name, key, default in _list_fields(tag):
        item = getattr(value, name)
        if type(item) is not type(default) or item != default:
            content[key] = encode(item)
    return {tag: content}


def _encode_array(array: np.ndarray, should_compress: bool) -> dict[str, list[Any]]:
    kind = array.dtype.kind
    if should_compress and kind in _BYTE_FORMATS and array.size >= MIN_COMPRESSED_ARRAY_SIZE:
        data = zlib.compress(array.astype(_BYTE_FORMATS[kind]).tobytes())
        return {"compressed": [kind, array.shape, base64.b64encode(data).decode()]}
    return {"array": [kind, array.shape, array.ravel().tolist()]}


@cache
def _list_fields(tag: str) -> list[tuple[str, str, Any]]:
    record_type, keys = RECORDS[tag]
    return [(field.name, keys[field.name], field.default) for field in fields(record_type)]


def _decode(value: Any, is_trusted: bool) -> Any:
    if isinstance(value, list):
        return tuple([_decode(item, is_trusted) for item in value])
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag == "array":
        return _decode_array(content, is_trusted)
    if tag == "compressed" and is_trusted:
        return _decompress_array(*content)
    if tag == "list":
        return [_decode(item, is_trusted) for item in content]
    if tag == "set" and is_trusted:
        return {_decode(item, is_trusted) for item in content}
    if tag == "dict":
        return {_decode(key, is_trusted): _decode(item, is_trusted) for key, item in content}
    names = _FIELD_NAMES[tag]
    values = {names[key]: _decode(item, is_trusted) for key, item in content.items()}
    if not is_trusted and not all(
        _build_field_validators(tag)[name](item) for name, item in values.items()
    ):
        raise ValueError(f"malformed {tag}")
    return RECORDS[tag][0](**values)


def _decode_array(content: list[Any], is_trusted: bool) -> np.ndarray:
    kind, shape, items = content
    # Fixed-width text pads every entry to the longest, so a short message could fill the memory.
    if not is_trusted and not (type(items) is list and kind in ("i", "f", "O")):
        raise ValueError("malformed array")
    if kind == "O" and not (
        all(type(item) is str for item in items)
        or all(type(item) is int and item.bit_length() <= MAX_INTEGER_BITS for item in items)
    ):
        raise ValueError("malformed text array")
    return np.array(items, dtype=_DTYPES[kind]).reshape(shape)


def _decompress_array(kind: str, shape: list[int], text: str) -> np.ndarray:
    data = zlib.decompress(base64.b64decode(text))
    return np.frombuffer(data, _BYTE_FORMATS[kind]).astype(_DTYPES[kind]).reshape(shape)


@cache
def _build_field_validators(tag: str) -> dict[str, Callable[[Any], bool]]:
    hints = typing.get_type_hints(RECORDS[tag][0], include_extras=True)
    return {name: _build_validator(hint) for name, hint in hints.items()}


def _build_validator(hint: Any) -> Callable[[Any], bool]:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return arguments[1]
    if origin is tuple:
        is_valid = _build_validator(arguments[0])
        return lambda value: type(value) is tuple and all(map(is_valid, value))
    if origin is types.UnionType:
        return lambda value: type(value) in arguments
    return lambda value: type(value) is (origin or hint)
