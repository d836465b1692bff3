"""Pictures as arrays of brightness from 0 to 255."""

import io
import warnings
from pathlib import Path

import numpy as np

from somsim.plugin import Array, SomsimError

MAX_PIXELS = 2**26
WHITE = 255


def read_picture(path: Path, colour: bool = False) -> Array:
    """Return (height, width, 1 or 3) bytes as a viewer shows them: upright, and over white."""
    from PIL import Image, ImageOps

    too_large = SomsimError(f"{path} is past the limit of {MAX_PIXELS:,} pixels. Make it smaller.")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            # Pillow would hand some other formats to outside programs.
            Image.open(path, formats=["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM"]) as file,
        ):
            if file.width * file.height > MAX_PIXELS:
                raise too_large
            picture = ImageOps.exif_transpose(file)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError) as error:
        reason = getattr(error, "strerror", None) or "it is damaged or no picture. Save it as PNG."
        raise SomsimError(f"cannot read {path}: {reason}") from None
    if picture.mode[0] in "IF":
        # Converting would clip 16-bit greys at 255.
        greys = np.asarray(picture)
        if picture.mode == "F" or not 0 <= greys.min() <= greys.max() < 2**16:
            raise SomsimError(f"{path} has no fixed black and white. Save it with 8 or 16 bits.")
        picture = Image.fromarray((greys >> 8).astype(np.uint8))
    picture = Image.alpha_composite(
        Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")
    )
    pixels = np.atleast_3d(np.asarray(picture.convert("RGB" if colour else "L")))
    return pixels[..., :1] if (pixels == pixels[..., :1]).all() else pixels


def png(pixels: Array) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(file, "PNG")
    return file.getvalue()
