"""The library's records as Python values: whole, through its reports, or as arrays."""

import ctypes
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

import numpy as np

from ._library import Handle, decode, encode, lib

TABLE, JSON = 0, 2  # of ibc_report_format
_INTEGER, _TEXT = 1, 3  # of ibc_value_type


@contextmanager
def report(form: int, out: StringIO, timing: bool = False) -> Iterator[Callable[[Any], object]]:
    """Gives a function that adds a record. The report is in `out` once the block ends."""
    memory, size, handle = Handle(lib.free), ctypes.c_size_t(), ctypes.c_void_p()
    file = lib.open_memstream(memory.out, ctypes.byref(size))
    if not file:
        raise MemoryError
    try:
        lib.ibc_report_open(file, form, ctypes.byref(handle))
        lib.ibc_report_set_timing(handle, timing)
        try:
            yield lambda record: lib.ibc_report_add(handle, record)
        except BaseException:
            lib.ibc_report_discard(handle)
            raise
        lib.ibc_report_close(handle)
    finally:
        lib.fclose(file)
    out.write(decode(ctypes.string_at(memory._as_parameter_, size.value)))


def text_of(record: Any, form: int, timing: bool = False) -> str:
    out = StringIO()
    with report(form, out, timing) as add:
        add(record)
    return out.getvalue()


def values_of(record: Any) -> dict[str, Any]:
    """By way of JSON, so that keys and values are exactly those of the command's --json."""
    values: dict[str, Any] = json.loads(text_of(record, JSON))
    return values


def array_of(record: Handle, key: str) -> np.ndarray[Any, Any]:
    """Numbers are not copied: the array keeps the record alive."""
    name, count, lengths = encode(key), ctypes.c_int64(), ctypes.POINTER(ctypes.c_int64)()
    value_type = lib.ibc_record_type(record, name)
    if value_type == _TEXT:
        texts = lib.ibc_record_texts(record, name, ctypes.byref(count))
        return np.array([decode(texts[i]) for i in range(count.value)], object)
    getter = lib.ibc_record_integers if value_type == _INTEGER else lib.ibc_record_reals
    address = getter(record, name, ctypes.byref(count))
    axes = lib.ibc_record_shape(record, name, ctypes.byref(lengths))
    memory: Any = (ctypes.c_int64 * count.value).from_address(address or 0)
    memory.owner = record
    values = np.frombuffer(memory, np.int64) if count.value else np.empty(0, np.int64)
    return values.view(np.int64 if value_type == _INTEGER else np.float64).reshape(lengths[:axes])


def arrays_of(record: Handle) -> dict[str, np.ndarray[Any, Any]]:
    keys = (decode(lib.ibc_record_key(record, i)) for i in range(lib.ibc_record_key_count(record)))
    return {key: array_of(record, key) for key in keys}
