"""libibc's functions through ctypes, which releases the GIL for each call."""

import ctypes
import os
import weakref
from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import OK, Error

Sink = CFUNCTYPE(c_int, c_void_p, c_void_p)
Reader = CFUNCTYPE(c_int, c_void_p, c_int64, c_int64, c_void_p)
Notice = CFUNCTYPE(None, c_void_p, c_char_p)


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def encode(text: Any) -> bytes:
    """A text or a path, as C takes it."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise Error(f"{text!r} holds a zero byte, which no name or option may")
    return encoded


def encode_all(texts: Iterable[Any]) -> "ctypes.Array[c_char_p]":
    encoded = [encode(text) for text in texts]
    return (c_char_p * len(encoded))(*encoded)


def _check(status: int, *_call: Any) -> int:
    if status != OK:
        raise Error(decode(lib.ibc_error_message()), status)
    return status


_STATUS = object()  # as a result type: a failure is raised as Error
_P = c_void_p
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "ibc_version": (c_char_p,),
    "ibc_error_message": (c_char_p,),
    "ibc_context_create_local": (_STATUS, _P),
    "ibc_context_create_fortran": (_STATUS, c_int, _P),
    "ibc_context_free": (None, _P),
    "ibc_context_set_notice": (None, _P, Notice, _P),
    "ibc_context_request_stop": (None, _P),
    "ibc_context_watch_stop": (None, _P),
    "ibc_options_create": (_STATUS, c_char_p, _P),
    "ibc_options_free": (None, _P),
    "ibc_options_set": (_STATUS, _P, c_char_p, c_char_p),
    "ibc_options_describe": (_STATUS, c_char_p, _P),
    "ibc_record_free": (None, _P),
    "ibc_record_key_count": (c_int64, _P),
    "ibc_record_key": (c_char_p, _P, c_int64),
    "ibc_record_type": (c_int, _P, c_char_p),
    "ibc_record_shape": (c_int, _P, c_char_p, _P),
    "ibc_record_integers": (_P, _P, c_char_p, _P),
    "ibc_record_reals": (_P, _P, c_char_p, _P),
    "ibc_record_texts": (POINTER(c_char_p), _P, c_char_p, _P),
    "ibc_report_open": (_STATUS, _P, c_int, _P),
    "ibc_report_set_timing": (None, _P, c_bool),
    "ibc_report_add": (_STATUS, _P, _P),
    "ibc_report_close": (_STATUS, _P),
    "ibc_report_discard": (None, _P),
    "ibc_rows_create": (_STATUS, _P, c_int, c_int64, c_int64, _P),
    "ibc_rows_create_reader": (_STATUS, Reader, _P, c_int, c_int64, c_int64, _P),
    "ibc_rows_create_sparse": (_STATUS, _P, _P, _P, c_int, c_int64, c_int64, _P),
    "ibc_rows_create_files": (_STATUS, _P, c_int, _P),
    "ibc_rows_create_columns": (_STATUS, c_int64, _P),
    "ibc_rows_add_lists": (_STATUS, _P, c_char_p, _P, c_int, c_int64),
    "ibc_rows_add_numbers": (_STATUS, _P, c_char_p, _P, c_int, c_int64),
    "ibc_rows_add_texts": (_STATUS, _P, c_char_p, c_int, _P, c_int, _P, c_int64),
    "ibc_rows_free": (None, _P),
    "ibc_rows_set_name": (None, _P, c_char_p),
    "ibc_rows_set_scale": (None, _P, c_double),
    "ibc_rows_set_image_shape": (None, _P, c_int64, c_int64, c_int64),
    "ibc_rows_set_labels": (None, _P, _P),
    "ibc_rows_set_class_names": (None, _P, _P, c_int64),
    "ibc_rows_set_groups": (None, _P, _P),
    "ibc_rows_set_group_names": (None, _P, _P, c_int64),
    "ibc_rows_set_targets": (None, _P, _P, c_int, c_int64),
    "ibc_rows_set_test": (None, _P, _P),
    "ibc_measure_rows": (_STATUS, _P, _P, _P, _P),
    "ibc_measure_per_row": (_STATUS, _P, _P, _P, _P, _P),
    "ibc_neighbors": (_STATUS, _P, _P, _P, _P, _P),
    "ibc_radius_neighbors": (_STATUS, _P, _P, _P, c_double, _P, _P),
    "ibc_wasserstein_rows": (_STATUS, _P, _P, _P, _P, _P),
    "ibc_calc": (_STATUS, c_char_p, _P, Sink, _P),
    "ibc_generality": (_STATUS, c_char_p, _P, Sink, _P),
    "ibc_results_read": (_STATUS, c_char_p, Sink, _P),
    # The C library's, for reports written to memory.
    "open_memstream": (_P, _P, _P),
    "fclose": (c_int, _P),
    "free": (None, _P),
}


def _load() -> ctypes.CDLL:
    # Its symbols stay local, so its HDF5 and BLAS do not displace h5py's and NumPy's own.
    try:
        path = Path(__file__).with_name("libibc.so").resolve()
        library = ctypes.CDLL(str(path), ctypes.RTLD_LOCAL)
    except OSError as error:
        raise ImportError(
            f"{error}. Install ibc with pip where its libraries are, or load their modules."
        ) from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.argtypes = arguments
        function.restype = c_int if result is _STATUS else result
        if result is _STATUS:
            function.errcheck = _check
    return library


lib = _load()


def version() -> str:
    return decode(lib.ibc_version())


class Handle:
    """Owns a pointer of the library's, and passes for it. A call fills it in through `out`."""

    def __init__(self, free: Callable[[Any], None]) -> None:
        self._as_parameter_ = c_void_p()
        self.out = ctypes.byref(self._as_parameter_)
        self.borrowed: list[Any] = []  # what the library points to, kept alive
        weakref.finalize(self, free, self._as_parameter_).atexit = False

    def pointer(self, array: Any) -> int:
        """The array's address, which lasts as long as the handle."""
        self.borrowed.append(array)
        return int(array.ctypes.data)

    def texts(self, texts: Iterable[Any]) -> Any:
        """The same for a list of texts."""
        self.borrowed.append(encode_all(texts))
        return self.borrowed[-1]

    def __bool__(self) -> bool:
        return bool(self._as_parameter_)
