"""PNG, JPEG, GIF, TIFF, BMP and WebP, through Pillow."""

import io
import struct
from contextlib import suppress

import numpy as np
from PIL import Image, ImageOps

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.formats import MAX_PIXELS

Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS is checked below; Pillow's own limit refuses real diagrams

_DRAWN_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"eXIf"}


def decode_raster(data: bytes, image_format: str) -> Image.Image:
    """The first frame, upright, in mode L, LA, RGB or RGBA."""
    if image_format == "png":
        data = _drawn_chunks(data)
    try:
        image = Image.open(io.BytesIO(data), formats=[image_format.upper()])
        if image.width * image.height > MAX_PIXELS:
            raise UnreadableImage(f"{image.width} x {image.height} is more than {MAX_PIXELS // 10**6} megapixels")
        image.load()
    except Image.UnidentifiedImageError as error:
        raise UnreadableImage(f"damaged {image_format.upper()}: its header cannot be read") from error
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        raise UnreadableImage(f"damaged {image_format.upper()}: {error}") from error
    with suppress(SyntaxError, ValueError, TypeError, struct.error):  # browsers ignore EXIF they cannot read
        ImageOps.exif_transpose(image, in_place=True)
    return _eight_bit(image)


def _drawn_chunks(png: bytes) -> bytes:
    """Pillow gives up at a damaged or very long text chunk, which a browser passes over."""
    view, kept, at = memoryview(png), [memoryview(png)[:8]], 8
    while at + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind in _DRAWN_CHUNKS:
            kept.append(view[at : at + length + 12])
        at += length + 12
    return b"".join(kept)


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        return _scaled_to_bytes(image)
    base = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode = f"{base}A" if image.has_transparency_data else base
    return image if image.mode == mode else image.convert(mode)


def _scaled_to_bytes(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep samples, which turns the picture white."""
    samples = np.asarray(image)
    white = 65535 if image.mode.startswith("I;16") else max(float(np.nanmax(samples)), 1)
    grey = Image.fromarray((samples * np.float32(255 / white) + 0.5).clip(0, 255).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(samples != image.info["transparency"]))
    return grey
