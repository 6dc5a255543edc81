"""Folders and archives of images, against Pillow's pixels."""

import io
import random
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from imported import imported, refused
from PIL import Image

pytestmark = pytest.mark.needs("PNG", "JPEG", "ARCHIVE")


def noise(seed, width=13, height=9):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    return Image.fromarray(pixels)


def encoded(image, mode="RGB", kind="png", **options):
    out = io.BytesIO()
    image.convert(mode).save(out, kind, **options)
    return out.getvalue()


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def raw_png(samples, interlaced=False, size=None):
    """The forms that Pillow does not write: interlaced, and colour of 16 bits."""
    height, width, channels = samples.shape
    adam7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
    passes = [*adam7, (1, 0, 2, 1)] if interlaced else [(0, 0, 1, 1)]
    stored = samples.astype(samples.dtype.newbyteorder(">"))
    data = b"".join(
        b"\0" + row.tobytes() for y, x, dy, dx in passes for row in stored[y::dy, x::dx]
    )
    form = (8 * samples.itemsize, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, interlaced)
    header = chunk(b"IHDR", struct.pack(">II5B", *(size or (width, height)), *form))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b"")


def folder(files, top="pictures"):
    for name, content in files.items():
        Path(top, name).parent.mkdir(parents=True, exist_ok=True)
        Path(top, name).write_bytes(content)
    return top


def archive(files, kind):
    """The members go in shuffled, and the archive's name says nothing of its kind."""
    members = random.Random(0).sample(sorted(files.items()), len(files))
    if kind == "zip":
        with zipfile.ZipFile("bundle", "w", zipfile.ZIP_DEFLATED) as out:
            for name, content in members:
                out.writestr(name, content)
        return "bundle"
    with tarfile.open("bundle", kind) as out:
        for name, content in members:
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            out.addfile(member, io.BytesIO(content))
    return "bundle"


def assert_as_pillow(data, files, mode="RGB", size=None):
    assert data.names == sorted(files, key=lambda name: name.split("/"))
    assert data.features.dtype == np.uint8
    for name, pixels in zip(data.names, data.features):
        image = Image.open(io.BytesIO(files[name])).convert(mode)
        image = image.resize(size, Image.BILINEAR) if size else image
        # Pillow may carry another libjpeg, which rounds in its own way.
        slack = 2 if name.endswith("jpg") else 0
        np.testing.assert_allclose(pixels.astype(int), np.asarray(image), 0, slack, err_msg=name)


def two_classes(count=4, top=""):
    return {f"{top}{'ab'[i % 2]}/{i}.png": encoded(noise(i)) for i in range(count)}


GREY = {
    "png/1.png": encoded(noise(1), "1"),
    "png/8.png": encoded(noise(2), "L"),
    "png/alpha.png": encoded(noise(3), "LA"),
    "png/palette.png": encoded(noise(4).convert("L").quantize(4), "P", bits=2),
    "png/interlaced.png": raw_png(np.asarray(noise(5))[:, :, :1], interlaced=True),
    "jpeg/grey.jpg": encoded(noise(6), "L", "jpeg"),
}
COLOUR = {
    "png/rgb.png": encoded(noise(7)),
    "png/rgba.PNG": encoded(noise(8), "RGBA"),
    "png/colours.png": encoded(noise(9).convert("RGB").quantize(16), "P", transparency=3),
    "png/no ending": raw_png(np.asarray(noise(10)), interlaced=True),
    "jpeg/a png.jpeg": encoded(noise(11)),
    "jpeg/420.jpg": encoded(noise(12), "RGB", "jpeg", subsampling=2),
    "jpeg/progressive.jpg": encoded(noise(13), "RGB", "jpeg", progressive=True, subsampling=0),
    "jpeg/cmyk.jpg": encoded(Image.frombytes("CMYK", (13, 9), noise(14).tobytes()), "CMYK", "jpeg"),
    "jpeg/long header.jpg": encoded(noise(15), "RGB", "jpeg", icc_profile=bytes(70000)),
}


def test_grey_stays_grey(ibc):
    data = imported(ibc, folder(GREY))
    assert_as_pillow(data, GREY, "L")
    assert data.scale == 1 / 255
    assert "transparency was ignored in 1 " in data.warnings


def test_all_forms_mixed_are_colour(ibc):
    assert_as_pillow(imported(ibc, folder(GREY | COLOUR)), GREY | COLOUR)


@pytest.mark.needs("LEPTONICA")
def test_bmp_tiff_gif_and_webp(ibc):
    modes = {"bmp": ["1", "L"], "tiff": ["1", "L"], "gif": ["L"]}
    grey = {f"{k}/{m}.{k}": encoded(noise(1), m, k) for k in modes for m in modes[k]}
    grey["tiff/fax.tif"] = encoded(noise(2), "1", "tiff", compression="group4")
    grey["tiff/alpha.tif"] = encoded(noise(2).convert("L"), "LA", "tiff")
    assert_as_pillow(imported(ibc, folder(grey)), grey, "L")

    palette = noise(3).convert("RGB").quantize(200)
    colour = {f"{k}/palette.{k}": encoded(palette, "P", k) for k in modes}
    colour["tiff/opaque.tif"] = encoded(noise(4).convert("RGB"), "RGBA", "tiff")
    for kind in ("bmp", "webp"):
        colour |= {f"{kind}/{m}.{kind}": encoded(noise(4), m, kind) for m in ("RGB", "RGBA")}
    colour["webp/lossless"] = encoded(noise(5), "RGB", "webp", lossless=True)
    for packing in ("tiff_lzw", "tiff_adobe_deflate", "packbits"):
        colour[f"tiff/{packing}.tif"] = encoded(noise(6), "RGB", "tiff", compression=packing)
    assert_as_pillow(imported(ibc, archive(grey | colour, "w")), grey | colour)


@pytest.mark.needs("LEPTONICA")
def test_a_tiff_is_exact_or_refused(ibc):
    deep = np.random.default_rng(0).integers(0, 65536, (9, 13), np.uint16)
    for name, values in {"little.tif": deep, "big.tif": deep.astype(">u2")}.items():
        Image.fromarray(values).save(Path(folder({name: b""}), name))
    np.testing.assert_array_equal(imported(ibc, "pictures").features, [deep, deep])
    Image.fromarray(deep.astype("f4")).save("pictures/real.tif")
    assert "real.tif" in refused(ibc, "pictures")
    colours = encoded(noise(0), "RGB", "tiff")
    greys = colours.replace(*(struct.pack("<HHIH", 262, 3, 1, kind) for kind in (2, 1)))
    for bands in (greys, encoded(noise(0), "RGBA", "tiff")):
        assert "bands" in refused(ibc, folder({"a.tif": bands}, "bands"))


def test_sixteen_bits_are_kept_and_eight_are_widened(ibc):
    deep = np.random.default_rng(0).integers(0, 65536, (9, 13, 4), np.uint16)
    files = {f"a/{n}.png": raw_png(deep[:, :, :n], interlaced=n == 3) for n in (1, 2, 3, 4)}
    data = imported(ibc, folder(files | {"b/8.png": encoded(noise(0))}))
    widened = np.asarray(noise(0), np.uint16)[:, :, :3] * 257
    grey, colour = deep[:, :, [0, 0, 0]], deep[:, :, :3]
    np.testing.assert_array_equal(data.features, [grey, grey, colour, colour, widened])
    assert data.scale == 1
    assert "multiplied by 257" in data.notes


@pytest.mark.parametrize(("option", "size"), [("16", (16, 16)), ("7x23", (7, 23)), ("1", (1, 1))])
def test_resize_is_pillows_bilinear(ibc, option, size):
    sides = np.random.default_rng(0).integers(1, 90, (30, 2))
    files = {
        f"{'ab'[i % 2]}/{i}.png": encoded(noise(i, *side), "RGB" if i % 3 else "L")
        for i, side in enumerate([*sides, size])
    }
    assert_as_pillow(imported(ibc, folder(files), "--resize", option), files, size=size)


@pytest.mark.parametrize(
    ("mode", "planar"), [("L", False), ("RGB", False), ("RGB", True), ("F", False)]
)
def test_arrays_of_images_are_resized_likewise(ibc, mode, planar):
    images = [noise(i).convert(mode) for i in range(4)]
    axes = (0, 3, 1, 2) if planar else None
    before, after = (
        np.array([np.asarray(image.resize(size, Image.BILINEAR)) for image in images])
        for size in [(13, 9), (5, 11)]
    )
    np.save("a.npy", before.transpose(axes) if planar else before)
    found = imported(ibc, "a.npy", "--resize", "5x11").features
    assert found.dtype == after.dtype
    np.testing.assert_allclose(found, after.transpose(axes) if planar else after, rtol=1e-5)


@pytest.mark.parametrize("kind", ["folder", "zip", "w", "w:gz", "w:bz2", "w:xz"])
def test_order_names_and_strays_are_alike_in_every_container(ibc, kind):
    classes = ["1.1", "1.10", "cat", "cat-2", "l" * 120, "猫"]
    files = {
        f"set/{c}/{n}.png": encoded(noise([i, n])) for i, c in enumerate(classes) for n in (2, 10)
    }
    strays = dict.fromkeys(["set/.DS_Store", "set/cat/Thumbs.db", "README"], b"text" * 99999)
    strays |= dict.fromkeys(
        ["__MACOSX/set/x.png", "set/cat/._2.png", "set/cover.png"], GREY["png/1.png"]
    )
    source = folder(files | strays) if kind == "folder" else archive(files | strays, kind)
    data = imported(ibc, source, env={"LC_ALL": "C"})
    assert_as_pillow(data, files)
    assert (data.labels, data.groups) == ([c for c in classes for _ in range(2)], None)
    assert "passed over: 2, such as README" in data.notes
    assert "set/cover.png" in data.warnings


@pytest.mark.parametrize("threads", [1, 3])
def test_many_batches_on_any_threads(ibc, threads):
    files = {f"{i % 7}/{i}.png": raw_png(np.asarray(noise(i, 2, 2))[:, :, :3]) for i in range(900)}
    assert_as_pillow(imported(ibc, archive(files, "w"), "--threads", threads), files)


def test_links_and_replaced_members_in_a_tar(ibc):
    files = two_classes()
    with tarfile.open(archive(files, "w"), "a") as out:
        for name, kind, target in [
            ("b/hard.png", tarfile.LNKTYPE, "./a/0.png"),
            ("a/2.png", tarfile.SYMTYPE, "../b/1.png"),
        ]:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            out.addfile(member)
    files |= {"b/hard.png": files["a/0.png"], "a/2.png": files["b/1.png"]}
    assert_as_pillow(imported(ibc, "bundle"), files)


def test_groups_hold_their_own_classes(ibc):
    source = folder(two_classes(2, "x/") | two_classes(2, "y/"))
    data = imported(ibc, source)
    assert (data.labels, data.groups) == (["x/a", "x/b", "y/a", "y/b"], list("xxyy"))
    data = imported(ibc, source, "--folders", "class")
    assert (data.labels, data.groups) == (list("xxyy"), None)
    assert imported(ibc, f"{source}/x/a").labels is None


def test_sixteen_bit_images_measure_as_their_array_does(ibc, write_h5):
    deep = np.random.default_rng(0).integers(0, 65536, (20, 3, 3, 1), np.uint16)
    source = folder({f"{i // 10}/{i:02}.png": raw_png(one) for i, one in enumerate(deep)})
    array = write_h5("a.h5", x=deep, y=np.arange(20) // 10)
    first, second = (ibc.record("measure", path) for path in (source, array))
    for key in ("scale", "radius", "margin", "log10_bits"):
        assert first[key] == second[key], key


def test_train_and_test_are_not_groups(ibc):
    source = folder(two_classes(4, "train/") | two_classes(2, "test/"))
    data = imported(ibc, source)
    assert (data.labels, data.groups) == (list("aabb"), None)
    assert "only the split 'train'" in data.warnings
    assert imported(ibc, source, "--row-range", "0:2").labels == list("aa")
    assert imported(ibc, source, "--split", "test").labels == list("ab")
    data = imported(ibc, source, "--split", "all")
    assert (data.labels, data.groups) == (list("abaabb"), None)
    assert "--split" in refused(ibc, source, "--split", "val")


@pytest.mark.parametrize(
    ("train", "test", "inner", "labels"),
    [
        ("train/", "test/", ["", ""], None),
        ("training_set/", "test_set/", ["a/", "b/"], ["a", "b"]),
        ("seg_train/seg_train/", "seg_test/seg_test/", ["a/", "b/"], ["a", "b"]),
        ("Train/", "Test/", ["a/", "b/"], ["a", "b"]),
        ("images_background/", "images_evaluation/", ["x/a/", "y/b/"], ["x/a", "y/b"]),
    ],
)
def test_splits_are_neither_classes_nor_groups(ibc, train, test, inner, labels):
    names = {
        top: [f"set/{top}{rest}{i}.png" for i, rest in enumerate(inner)] for top in (train, test)
    }
    source = folder(dict.fromkeys(names[train] + names[test], GREY["png/8.png"]))
    data = imported(ibc, source)
    assert (data.names, data.labels) == (names[train], labels)
    assert data.summary["warning_codes"] == ["split-chosen"]
    data = imported(ibc, source, "--split", "test")
    assert (data.names, data.labels) == (names[test], labels)
    assert imported(ibc, source, "--split", "all").labels == (labels and 2 * labels)


def test_splits_inside_classes(ibc):
    names = [f"{kind}/{split}/0.png" for kind in "ab" for split in ("test", "train")]
    data = imported(ibc, folder(dict.fromkeys(names, GREY["png/8.png"])))
    assert (data.names, data.labels, data.groups) == (names[1::2], ["a", "b"], None)


@pytest.mark.parametrize("classes", [["bus", "train"], ["bullet_train", "car", "test_tube"]])
def test_a_class_may_be_a_train(ibc, classes):
    files = {f"{name}/0.png": GREY["png/8.png"] for name in classes}
    assert imported(ibc, folder(files)).labels == classes


@pytest.mark.parametrize("kind", ["w", "w:gz"])
def test_imagenets_tar_of_a_tar_for_each_class(ibc, kind):
    classes = {f"n0{c}": {f"{i}.png": encoded(noise([c, i])) for i in range(3)} for c in (1, 2)}
    tars = {f"{name}.tar": Path(archive(own, "w")).read_bytes() for name, own in classes.items()}
    data = imported(ibc, archive(tars, kind))
    assert_as_pillow(data, {f"{c}/{n}": classes[c][n] for c in classes for n in classes[c]})
    assert data.labels == 3 * ["n01"] + 3 * ["n02"]


@pytest.mark.parametrize(
    "line", ["{path},{label}", "{label},./pictures/{path}", "{stem}\t{label}"], ids=str
)
def test_a_table_of_labels_is_joined_by_name(ibc, line):
    paths = [f"train/img{i}.png" for i in range(6)]
    labels = ["cat", "cat", "cat", "dog", "emu", "dog"]
    lines = [line.format(path=p, stem=Path(p).stem, label=y) for p, y in zip(paths, labels)]
    lines = [line.format(path="file_name", stem="id", label="label"), *reversed(lines)]
    lines[0] = lines[0].replace("./pictures/", "")
    both = [folder(dict.fromkeys(paths, GREY["png/8.png"])), "--labels-file", "labels.csv"]
    Path("labels.csv").write_text("\n".join(lines))
    assert imported(ibc, *both).labels == labels
    for absent in (0, 3):
        Path("labels.csv").write_text("\n".join(x for x in lines if f"img{absent}" not in x))
        assert f"has no line for {paths[absent]}" in refused(ibc, *both)


def test_names_that_are_numbers_or_are_given_twice(ibc):
    files = dict.fromkeys(["1.png", "10.png", "2.png"], GREY["png/8.png"])
    both = [folder(files), "--labels-file", "labels.csv"]
    Path("labels.csv").write_text("id,label\n1,cat\n2,dog\n10,emu\n")
    assert imported(ibc, *both).labels == ["cat", "emu", "dog"]
    Path("labels.csv").write_text("file,label\n1.png,cat\n2.png,dog\n10.png,emu\n2.png,cat\n")
    assert "gives 2.png more than one label" in refused(ibc, *both)
    Path("labels.csv").write_text("cat\ndog\ncat\n")
    assert "taken in order" in imported(ibc, *both).notes


JPEG = encoded(noise(0), "RGB", "jpeg", quality=100)
DOT = np.zeros((1, 1, 1), np.uint8)
UNREADABLE = {
    "empty.png": (b"", "not a PNG, JPEG"),
    "other.ppm": (encoded(noise(0), "RGB", "ppm"), "not a PNG, JPEG"),
    "cut.png": (encoded(noise(0))[:-60], "truncated"),
    "cut.jpg": (JPEG[:-60], "JPEG"),
    "vast.png": (raw_png(DOT, size=(90000, 90000)), "limit of 134217728 pixels"),
    "boast.png": (raw_png(DOT, size=(9000, 9000)), "too short for the size"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_image_is_named(ibc, name):
    content, cause = UNREADABLE[name]
    message = refused(ibc, folder(two_classes() | {f"b/{name}": content}), "--resize", 4)
    assert all(words in message for words in (f"b/{name}", cause, "--drop-missing")), message


def test_unreadable_images_can_be_dropped(ibc):
    files = two_classes() | {f"a/{name}": content for name, (content, _) in UNREADABLE.items()}
    data = imported(ibc, archive(files, "zip"), "--drop-missing", "--resize", "13x9")
    assert_as_pillow(data, two_classes())
    assert data.summary["dropped_rows"] == len(UNREADABLE)


@pytest.mark.parametrize("kind", ["zip", "w", "w:gz"])
def test_a_truncated_archive_is_refused(ibc, kind):
    whole = Path(archive(two_classes(40), kind)).read_bytes()
    Path("bundle").write_bytes(whole[: len(whole) // 2 + 100])
    assert "again" in refused(ibc, "bundle")


def test_a_tar_that_ends_within_a_skipped_member_is_refused(ibc):
    whole = Path(archive({"notes.txt": bytes(1 << 21)}, "w")).read_bytes()
    Path("bundle").write_bytes(whole[: 1 << 20])
    assert "truncated" in refused(ibc, "bundle")


def test_other_refusals(ibc):
    mixed = folder(two_classes() | {"b/big.png": encoded(noise(0, 20, 10))})
    assert "b/big.png is 20x10; give them one size, as with --resize" in refused(ibc, mixed)
    assert "limit" in refused(ibc, mixed, "--resize", 5000, status=2)
    assert "64x48" in refused(ibc, mixed, "--resize", "4x", status=2)
    Path(mixed, "a/loop").symlink_to("..")
    assert "a/loop" in refused(ibc, mixed)
    assert "a.pdf" in refused(ibc, archive({"a.pdf": b"%PDF", "b.pdf": b"%PDF"}, "zip"))
    bomb = archive(two_classes() | {"a/zeros.png": JPEG + bytes(1 << 21)}, "zip")
    assert "--max-unpacked" in refused(ibc, bomb, "--max-unpacked", "1M")


@pytest.mark.heavy
def test_omniglot(ibc, shared_data):
    result = ibc.record("import", shared_data("omniglot-background.tar.gz"), "-o", "omniglot.h5")
    Path("omniglot.h5").unlink()
    keys = ["rows", "features", "classes", "groups", "element"]
    assert [result[key] for key in keys] == [19280, 11025, 964, 30, "uint8"]
