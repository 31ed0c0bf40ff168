import struct
import zlib

import imagehash
import numpy as np
import pytest
import pyvips
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from tests.support import EXAMPLES, SEQUENCE, encoded
from umlatlas.errors import UnreadableImage
from umlatlas.imaging.phash import phash
from umlatlas.imaging.picture import decode

DRAWING = Image.new("L", (96, 64), 255)
ImageDraw.Draw(DRAWING).rectangle((8, 8, 39, 23), fill=0)
ImageDraw.Draw(DRAWING).rectangle((56, 32, 87, 55), fill=128)
COVERAGE = ImageOps.invert(DRAWING)
BLACK = Image.new("L", DRAWING.size, 0)
DEEP = np.asarray(DRAWING).astype(np.uint16) * 257
FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP")


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def after_header(png, extra):
    return png[:33] + extra + png[33:]


def turned(image_format):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(DRAWING.transpose(Image.Transpose.ROTATE_90), image_format, exif=exif, quality=95)


def palette_with_clear_black():
    image = DRAWING.point(lambda shade: {255: 0, 0: 1, 128: 2}.get(shade, 0)).convert("P")
    image.putpalette([0, 0, 0, 0, 0, 0, 128, 128, 128])
    return image


VARIANTS = {
    **{name: encoded(DRAWING.convert("RGB"), name, quality=95) for name in FORMATS},
    **{f"turned {name}": turned(name) for name in ("JPEG", "PNG", "WEBP", "TIFF")},
    **{
        f"RGBA {name}": encoded(Image.merge("RGBA", [BLACK] * 3 + [COVERAGE]), name) for name in ("PNG", "TIFF", "WEBP")
    },
    "grey and alpha": encoded(Image.merge("LA", (BLACK, COVERAGE))),
    "clear palette entry": encoded(palette_with_clear_black(), transparency=0),
    "clear GIF": encoded(palette_with_clear_black(), "GIF", transparency=0, optimize=False),
    "clear grey level": encoded(DRAWING.point(lambda shade: 7 if shade == 255 else shade), transparency=7),
    "clear colour": encoded(DRAWING.point(lambda s: 7 if s == 255 else s).convert("RGB"), transparency=(7, 7, 7)),
    "16-bit PNG": encoded(Image.fromarray(DEEP)),
    "16-bit TIFF": encoded(Image.fromarray(DEEP), "TIFF"),
    "16-bit RGBA": pyvips.Image.new_from_array(
        np.dstack([0 * DEEP] * 3 + [~DEEP]), interpretation="rgb16"
    ).pngsave_buffer(),
    "float TIFF": encoded(Image.fromarray(np.asarray(DRAWING) / np.float32(255)), "TIFF"),
    "CMYK JPEG": encoded(DRAWING.convert("CMYK"), "JPEG", quality=95),
    "CMYK TIFF": encoded(DRAWING.convert("CMYK"), "TIFF"),
    **{
        f"animated {name}": encoded(DRAWING, name, save_all=True, append_images=[BLACK], quality=95)
        for name in ("GIF", "PNG", "WEBP", "TIFF")
    },
    "damaged text chunk": after_header(encoded(DRAWING), chunk(b"zTXt", b"key\0\0not zlib")[:-1] + b"?"),
    "huge text chunk": after_header(encoded(DRAWING), chunk(b"zTXt", b"key\0\0" + zlib.compress(bytes(2**24)))),
    "damaged EXIF": after_header(encoded(DRAWING), chunk(b"eXIf", b"nonsense")),
    "no closing chunk": encoded(DRAWING)[:-12],
}


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_seen_as_a_reader_sees_it(name, mode):
    picture = decode(VARIANTS[name], mode)
    assert (picture.width, picture.height, picture.pixels.mode) == (96, 64, mode)
    assert np.abs(np.asarray(picture.pixels.convert("L"), int) - np.asarray(DRAWING)).mean() < 2


def test_white_ink_on_nothing_is_shown_on_a_dark_page():
    picture = decode(encoded(Image.merge("LA", (ImageOps.invert(BLACK), COVERAGE))))
    assert np.array_equal(picture.pixels, COVERAGE)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><html>Not found", "a web page"),
        (b"%PDF-1.7", "not a PNG"),
        (b"<?xml version='1.0'?><project/>", "not an SVG"),
        (SEQUENCE[: len(SEQUENCE) // 2], "damaged PNG"),
        (VARIANTS["JPEG"][:300], "damaged JPEG"),
        (
            SEQUENCE[:8] + chunk(b"IHDR", struct.pack(">2I5B", 20000, 20000, 8, 0, 0, 0, 0)) + chunk(b"IDAT", b"x"),
            "200 mega",
        ),
    ],
    ids=range(7),
)
def test_what_is_no_picture_is_refused_with_the_reason(data, reason):
    with pytest.raises(UnreadableImage, match=reason):
        decode(data)


@given(st.sampled_from(sorted(VARIANTS)), st.integers(0, 300), st.binary(min_size=1, max_size=4))
def test_damage_gives_a_picture_or_a_reason(name, at, noise):
    try:
        picture = decode(VARIANTS[name][:at] + noise + VARIANTS[name][at + len(noise) :])
    except UnreadableImage as error:
        assert str(error)
    else:
        assert picture.pixels.size == (picture.width, picture.height)


def test_the_hash_is_that_of_imagehash():
    pictures = [decode(file.read_bytes()).pixels for file in EXAMPLES.glob("[sl][hi]*/*.*")]
    assert len(pictures) > 20
    for picture in (*pictures, DRAWING, BLACK, ImageOps.invert(BLACK)):
        assert f"{phash(np.asarray(picture)):016x}" == str(imagehash.phash(picture))


@given(st.integers(17, 1500), st.integers(17, 1500), st.integers(0, 99))
def test_the_hash_of_noise_is_that_of_imagehash_in_any_shape(width, height, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8).repeat(2, axis=0)[:height]
    assert f"{phash(noise):016x}" == str(imagehash.phash(Image.fromarray(noise)))
