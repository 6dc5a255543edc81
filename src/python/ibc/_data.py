"""A data set as the library's ibc_rows: borrowed where it lies, or by way of a temporary file.

Only the library's file readers follow options such as resize or drop_missing for an array. So an
array that needs one is written out, and read as the command would read it.
"""

import ctypes
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _arrays, _frames, _options
from ._arrays import ELEMENTS, Array, Labels, is_frame
from ._call import Call
from ._errors import USAGE, Error
from ._library import Handle, Reader, encode, lib

_READING_TOPICS = ("Input", "Tables", "Images")
_ALSO_IN_MEMORY = ("scale", "temp_dir", "max_unpacked")
_PIECE_BYTES = 1 << 26  # of rows that go to rank 0 at once


@dataclass
class Data:
    """One argument's rows on this rank. `companions` has its labels, groups or targets."""

    name: str
    features: Any
    companions: dict[str, Any] = field(default_factory=dict)
    paths: list[Any] = field(default_factory=list)
    classes: dict[str, Any] = field(default_factory=dict)  # the caller's own label for each name
    titles: dict[str, Any] = field(default_factory=dict)  # of the companions that are Series


def _check(data: Data, transposes: bool) -> None:
    """Local. Brings the caller's values into their usual forms."""
    data.paths = _arrays.paths_of(data.features)
    if data.paths:
        for role in data.companions:
            raise Error(f"{data.name} is a file, so its {role} must be named, not passed", USAGE)
        return
    _arrays.refuse_matrices(data.features, data.name)
    has_index = is_frame(data.features)
    if hasattr(data.features, "to_pandas") and hasattr(data.features, "columns"):
        is_arrow = type(data.features).__module__.startswith(("polars", "pyarrow"))
        exactly = {"integer_object_nulls": True} if is_arrow else {}
        data.features = data.features.to_pandas(**exactly)
    if not is_frame(data.features):
        data.features = _arrays.as_numbers(data.features, data.name)
    elif transposes:
        data.features = _frames.transposed(data.features)
    rows = data.features.shape[0]
    if rows > 0 and _arrays.width_of(data.features) == 0:
        raise Error(f"{data.name} has no features")
    for role, value in data.companions.items():
        name = f"the {role} of {data.name}"
        data.titles[role] = getattr(value, "name", None)
        if has_index:
            _frames.check_order(data.features, value, name)
        if role in ("labels", "groups"):
            value = _arrays.as_labels(value, name)
        else:
            value = _arrays.as_array(_arrays.as_numbers(value, name), name)
        count = len(value.codes if isinstance(value, Labels) else value)
        if count != rows:
            raise Error(f"{data.name} has {rows} rows, but {count} {role}")
        data.companions[role] = value


def _match_columns(first: Data, second: Data) -> None:
    """Rows without names take those of the frame that they are compared with."""
    frame, rows = first.features, second.features
    if not is_frame(frame) or second.paths or _frames.has_names(rows):
        return
    if _arrays.width_of(rows) == frame.shape[1]:
        values = (
            rows
            if is_frame(rows)
            else _arrays.as_array(rows, second.name).reshape(-1, frame.shape[1])
        )
        second.features = type(frame)(values).set_axis(frame.columns, axis=1)


def _create_sparse(matrix: Any, rows: Handle) -> None:
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    dtype = _arrays.element_of(matrix.dtype)
    parts = (
        np.ascontiguousarray(matrix.data, dtype),
        np.ascontiguousarray(matrix.indices, np.int32),
        np.ascontiguousarray(matrix.indptr, np.int64),
    )
    pointers = map(rows.pointer, parts)
    lib.ibc_rows_create_sparse(*pointers, ELEMENTS.index(dtype), *matrix.shape, rows.out)


def _create_rows(call: Call, numbers: Any) -> Handle:
    """Rows in the library's own layouts are borrowed. It reads any others a piece at a time."""
    rows, dtype = Handle(lib.ibc_rows_free), _arrays.element_of(numbers.dtype)
    size = (ELEMENTS.index(dtype), numbers.shape[0], _arrays.width_of(numbers))

    def read(first: int, count: int, address: int) -> None:
        out: Any = (ctypes.c_char * (count * size[2] * dtype.itemsize)).from_address(address)
        values = np.frombuffer(out, dtype).reshape(count, *numbers.shape[1:])
        values[...] = numbers[first : first + count]

    if _arrays.is_sparse(numbers):
        _create_sparse(numbers, rows)
    elif (
        numbers.flags.c_contiguous and numbers.flags.aligned and numbers.dtype in (dtype, np.bool_)
    ):
        lib.ibc_rows_create(rows.pointer(numbers), *size, rows.out)
    else:
        rows.borrowed.append(Reader(call.callback(read)))
        lib.ibc_rows_create_reader(rows.borrowed[-1], None, *size, rows.out)
    if numbers.dtype == np.bool_:
        lib.ibc_rows_set_scale(rows, 1)  # only bytes are taken for pixels
    if numbers.ndim in (3, 4):
        lib.ibc_rows_set_image_shape(rows, *(*numbers.shape[1:], 1)[:3])
    return rows


def _in_order(names: set[str]) -> list[str]:
    """As in files: by value if all are numbers, and otherwise as text."""
    try:
        return sorted(names, key=lambda name: (float(name), name))
    except ValueError:
        return sorted(names)


def _share_labels(call: Call, rows: Handle, data: Data, role: str, drops: bool) -> tuple[Any, ...]:
    """Collective. Numbers the labels alike on all ranks. Gives the codes, names and their count."""
    labels = data.companions[role]
    with call.agreed():
        # A table's reader leaves rows without a label out.
        may_lack = is_frame(data.features) and role == "labels"
        for row in np.flatnonzero((labels.codes < 0) & (not (may_lack or drops)))[:1]:
            raise Error(
                f"row {row} of {data.name} has no {role[:-1]}; "
                "fill it in, or pass drop_missing=True"
            )
    names = _in_order({name for names in call.gather(labels.names) for name in names})
    places = {name: place for place, name in enumerate(names)}
    codes = np.array([*(places[name] for name in labels.names), -1], np.int64)[labels.codes]
    return rows.pointer(codes), rows.texts(names), len(names)


def _rows_of(call: Call, data: Data, drops: bool) -> Handle:
    """Collective."""
    with call.agreed():
        if not data.paths and not is_frame(data.features):
            rows = _create_rows(call, data.features)
    if data.paths:
        return _rows_in_files(data.paths)
    if is_frame(data.features):
        rows = _frames.create_rows(call, data.features, data.name)
    rows.borrowed.append(encode(data.name))
    lib.ibc_rows_set_name(rows, rows.borrowed[-1])
    for role, value in data.companions.items():
        if role == "labels":
            codes, *names = _share_labels(call, rows, data, role, drops)
            lib.ibc_rows_set_labels(rows, codes)
            lib.ibc_rows_set_class_names(rows, *names)
        elif role == "groups":
            codes, *names = _share_labels(call, rows, data, role, drops)
            lib.ibc_rows_set_groups(rows, codes)
            lib.ibc_rows_set_group_names(rows, *names)
        else:
            targets = np.require(value, _arrays.element_of(value.dtype), ("C", "A"))
            element, width = ELEMENTS.index(targets.dtype), _arrays.width_of(targets)
            lib.ibc_rows_set_targets(rows, rows.pointer(targets), element, width)
    return rows


def _rows_in_files(paths: list[Any]) -> Handle:
    rows = Handle(lib.ibc_rows_free)
    lib.ibc_rows_create_files(rows.texts(paths), len(paths), rows.out)
    return rows


def _pieces(call: Call, array: Array) -> Iterator[Any]:
    """Collective. The .npy header of all ranks' rows, and then pieces of them, for rank 0."""
    parts = call.gather((array.shape, array.dtype))
    filled = [part for part in parts if part[0][0] > 0] or parts
    if len({shape[1:] for shape, _ in filled}) > 1:
        raise Error("the ranks' rows differ in shape")
    dtype = np.result_type(*(dtype for _, dtype in filled))
    shape = (sum(shape[0] for shape, _ in parts), *filled[0][0][1:])
    yield {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    step = max(1, _PIECE_BYTES // max(1, dtype.itemsize * int(np.prod(shape[1:]))))
    for rank, ((count, *_), _) in enumerate(parts):
        for first in range(0, count, step):
            own = array[first : first + step].astype(dtype).tobytes() if rank == call.rank else b""
            yield b"".join(call.gather_first(own))


def _write_arrays(call: Call, data: Data) -> str:
    """Collective. No rank holds more than its own rows and one piece of another's."""
    arrays = {"features": _arrays.as_array(data.features, data.name)}
    for role, value in data.companions.items():
        arrays[role] = value.texts() if isinstance(value, Labels) else value

    def write(path: str) -> None:
        with zipfile.ZipFile(path, "w") as archive:
            for key, pieces in streams.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, next(pieces))
                    member.writelines(pieces)

    streams = {key: _pieces(call, array) for key, array in arrays.items()}
    return call.temporary(f"{data.name}.npz", data.name, write, streams.values())


def _asks_for_reader(command: str, keywords: dict[str, Any]) -> bool:
    rows = _options.table(command)
    return any(
        rows.get(keyword, {}).get("topic") in _READING_TOPICS and keyword not in _ALSO_IN_MEMORY
        for keyword, value in keywords.items()
        if value is not False and not (keyword == "features" and str(value) == "all")
    )


def _set_roles(call: Call, command: str, data: Data, keywords: dict[str, Any]) -> None:
    """Collective. Adds the keywords that keep y out of a frame's features, or spare it a label."""
    frame = data.features
    role = next((role for role in ("labels", "targets") if role in data.companions), None)
    if not role:
        if command != "measure" or not _frames.has_names(frame):
            keywords.setdefault("labels", "none")
        return
    own = _frames.repeats(frame, data.companions[role], data.titles[role])
    copies = np.flatnonzero(np.all(call.gather(own), axis=0)).tolist()
    # Where labels are passed, the option names their copy, and the library notes it.
    if copies and not str(frame.columns[copies[-1]]).isdigit() and "labels" not in keywords:
        keywords["labels"] = str(frame.columns[copies.pop()])
    if copies:
        given = keywords.get("exclude", [])
        given = list(given) if _options.is_list(given) else [given]
        keywords["exclude"] = given + [f"{index + 1}-{index + 1}" for index in copies]


def open_all(call: Call, command: str, sets: list[Data], keywords: dict[str, Any]) -> list[Handle]:
    """Collective. Rows for one data set, or for two that are compared. It may add keywords."""
    first = sets[0]
    transposes = keywords.get("row_axis") == "last" and call.comm is None
    with call.agreed():
        for data in sets:
            _check(data, transposes)
    if len(set(call.gather(str([(data.name, list(data.companions)) for data in sets])))) > 1:
        raise Error("every rank must pass the same arguments, though it may have no rows", USAGE)
    for data in sets:
        if data is not first:
            _match_columns(first, data)
        if any(call.gather(is_frame(data.features))):
            data.features = _frames.align(call, data.features, data.name)
    labels = first.companions.get("labels")
    for names in call.gather(dict(zip(labels.names, labels.values))) if labels else ():
        first.classes.update(names)
    if any(isinstance(label, (str, bytes)) for label in first.classes.values()):
        keywords.setdefault("kind", "classification")  # though they may spell numbers

    needs_reader = _asks_for_reader(command, keywords) and not any(data.paths for data in sets)
    if is_frame(first.features):
        if transposes:
            del keywords["row_axis"]
        if command == "neighbors" and not needs_reader:
            _take_as_given(call, sets)
    if is_frame(first.features):
        _set_roles(call, command, first, keywords)
    for data in sets:
        if needs_reader and not is_frame(data.features):
            data.paths = [_write_arrays(call, data)]
    drops = needs_reader and bool(keywords.get("drop_missing"))
    return [_rows_of(call, data, drops) for data in sets]


def _take_as_given(call: Call, sets: list[Data]) -> None:
    """Collective. Frames of numbers with the same columns are searched as plain arrays."""
    frames = [data.features for data in sets]
    alike = all(
        is_frame(frame)
        and list(frame.columns) == list(frames[0].columns)
        and (len(frame) == 0 or _frames.holds_only_numbers(frame))
        for frame in frames
    )
    if all(call.gather(alike)):
        for data in sets:
            data.features = _arrays.as_numbers(data.features, data.name)
