"""PNG, JPEG, GIF, TIFF, BMP and WebP."""

import io
import struct
from contextlib import suppress

import numpy as np
import pyvips
from PIL import Image, ImageOps, UnidentifiedImageError

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.formats import MAX_PIXELS_THROUGH_PILLOW, check_pixels, png_chunks
from umlatlas.imaging.vips import cause_of, to_pillow

Image.MAX_IMAGE_PIXELS = None  # ours is checked below; Pillow's own limit refuses real diagrams

_DRAWN_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"}


def decode_raster(data: bytes, image_format: str) -> Image.Image:
    """The first frame, upright, in mode L, LA, RGB, RGBX or RGBA."""
    damaged = f"damaged {image_format.upper()}"
    try:
        image = _png(data) if image_format == "png" else _through_pillow(data, image_format)
    except pyvips.Error as error:
        raise UnreadableImage(f"{damaged}: {cause_of(error)}") from error
    except UnidentifiedImageError as error:
        raise UnreadableImage(f"{damaged}: its header cannot be read") from error
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        raise UnreadableImage(f"{damaged}: {error}") from error
    with suppress(SyntaxError, ValueError, TypeError, struct.error):  # browsers ignore EXIF they cannot read
        ImageOps.exif_transpose(image, in_place=True)
    return _eight_bit(image)


def _through_pillow(data: bytes, image_format: str) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=[image_format.upper()])
    check_pixels(*image.size, MAX_PIXELS_THROUGH_PILLOW)
    image.load()
    return image


def _png(data: bytes) -> Image.Image:
    """Only the chunks that are drawn reach the decoder: a browser passes over a damaged or endless text chunk."""
    kept, info = bytearray(data[:8]), {}
    for kind, chunk in png_chunks(data):
        if kind == b"eXIf":
            info["exif"] = bytes(chunk[8:-4])
        elif kind in _DRAWN_CHUNKS:
            kept += chunk
    loaded = pyvips.Image.pngload_buffer(bytes(kept), access="sequential", fail_on="truncated")
    check_pixels(loaded.width, loaded.height)
    image = to_pillow(loaded)
    image.info.update(info)
    return image


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips deep samples, which turns the picture white
        samples = np.asarray(image)
        white = 65535 if image.mode.startswith("I;16") else max(float(np.nanmax(samples)), 1)
        return Image.fromarray((samples * np.float32(255 / white) + 0.5).clip(0, 255).astype(np.uint8))
    base = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode = f"{base}A" if image.has_transparency_data else base
    return image if image.mode in (mode, "RGBX") else image.convert(mode)
