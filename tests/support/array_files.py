"""Writes arrays in the formats that NumPy and SciPy do not."""

import json
import struct

import h5py
import numpy as np
import scipy.sparse

IDX_TYPES = {"u1": 0x08, "i1": 0x09, "i2": 0x0B, "i4": 0x0C, "f4": 0x0D, "f8": 0x0E}
MATLAB_CLASSES = {"float64": "double", "float32": "single", "bool": "logical"}


def idx_bytes(values):
    header = struct.pack(
        f">2xBB{values.ndim}I", IDX_TYPES[values.dtype.str[1:]], values.ndim, *values.shape
    )
    return header + values.astype(values.dtype.newbyteorder(">")).tobytes()


def cifar_bytes(pictures, *labels):
    planes = pictures.transpose(0, 3, 1, 2).reshape(len(pictures), -1)
    return np.column_stack([*labels, planes]).astype("u1").tobytes()


def safetensors_bytes(**tensors):
    """Each tensor is its type's name and its values."""
    header, values = {"__metadata__": {"format": "pt"}}, b""
    for name, (kind, array) in tensors.items():
        offsets = [len(values), len(values) + array.nbytes]
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": offsets}
        values += array.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + values


def _matlab73_value(group, name, value):
    if isinstance(value, list):
        cells = group.file.require_group("#refs#")
        references = [_matlab73_value(cells, f"c{len(cells)}", cell).ref for cell in value]
        item = group.create_dataset(name, data=[references], dtype=h5py.ref_dtype)
        kind = "cell"
    elif isinstance(value, str | tuple):
        rows = [value] if isinstance(value, str) else value
        units = [np.frombuffer(row.encode("utf-16-le"), "<u2") for row in rows]
        item = group.create_dataset(name, data=np.array(units).T)
        item.attrs["MATLAB_int_decode"] = 2
        kind = "char"
    elif scipy.sparse.issparse(value):
        item, value, kind = group.create_group(name), value.tocsc(), "double"
        item.update(data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8"))
        item.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
    else:
        item = group.create_dataset(name, data=np.atleast_2d(value).T, compression="gzip")
        kind = MATLAB_CLASSES.get(value.dtype.name, value.dtype.name)
    item.attrs["MATLAB_class"] = np.bytes_(kind)
    return item


def save_matlab73(path, **variables):
    """A list is a cell array, and a tuple of equally long texts a character array."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            _matlab73_value(file, name, value)
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def big_endian_matlab_bytes(**variables):
    """Doubles that are stored as int16, as MATLAB stores whole numbers."""

    def element(kind, data):
        return struct.pack(">II", kind, len(data)) + data + bytes(-len(data) % 8)

    def matrix(name, values):
        flags = element(6, struct.pack(">II", 6, 0))
        shape = element(5, struct.pack(">2i", *values.shape))
        data = element(3, values.astype(">i2").tobytes("F"))
        return element(14, flags + shape + element(1, name.encode()) + data)

    header = b"MATLAB 5.0 MAT-file".ljust(124) + b"\1\0MI"
    return header + b"".join(matrix(*variable) for variable in variables.items())


def save_anndata(path, matrix, **columns):
    with h5py.File(path, "w") as file:
        if scipy.sparse.issparse(matrix):
            group = file.create_group("X")
            group.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
            group.attrs.update({"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})
        else:
            file["X"] = matrix
        file["obs/_index"] = [f"cell{row}" for row in range(matrix.shape[0])]
        for name, values in columns.items():
            categories = sorted({value for value in values if value is not None}, reverse=True)
            group = file.create_group(f"obs/{name}")
            group["codes"] = np.int8([-1 if v is None else categories.index(v) for v in values])
            group["categories"] = categories
            group.attrs["encoding-type"] = "categorical"
