"""Pictures that Anthropic's and OpenAI's APIs take. One bad picture fails a whole request."""

from __future__ import annotations

import base64
import io
import warnings
from functools import lru_cache
from typing import NamedTuple

#: Anthropic allows 8,000, but only until a request has over 20 pictures, which a later one may.
MAX_SIDE = 2000
#: Anthropic allows 100 pictures and 32 MB. The rest is for the text, and for later turns.
MOST_PICTURES = 80
_MAX_TOTAL_BASE64 = 25_000_000
_MAX_BASE64 = 5_000_000
_MEDIA_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "GIF": "image/gif", "WEBP": "image/webp"}


class Picture(NamedTuple):
    media_type: str
    #: In base64.
    data: str
    #: It was scaled down, or cut to its first frame.
    reduced: bool


def has_room_after(sizes: list[int]) -> bool:
    """Whether a request that has pictures of those sizes in base64 takes one more, of any size."""
    return len(sizes) < MOST_PICTURES and sum(sizes) + _MAX_BASE64 <= _MAX_TOTAL_BASE64


# Each fit that is tried asks again, about the latest pictures.
@lru_cache(MOST_PICTURES + 20)
def acceptable(data: str) -> Picture | None:
    """The picture as it is, or else reduced. None if it is missing, cut short or no picture."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            stream = io.BytesIO(base64.b64decode(data, validate=True))
            picture = Image.open(stream, formats=list(_MEDIA_TYPES))
        picture.load()
        is_still = not getattr(picture, "is_animated", False)
    except (OSError, ValueError, SyntaxError, EOFError, Warning, Image.DecompressionBombError):
        return None
    media_type = _MEDIA_TYPES.get(picture.format or "")
    if media_type and is_still and max(picture.size) <= MAX_SIDE and len(data) <= _MAX_BASE64:
        return Picture(media_type, data, reduced=False)
    frame = picture.convert("RGBA")
    frame.thumbnail((MAX_SIDE, MAX_SIDE))
    # JPEG has no transparency, and would show it as black.
    flat = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame).convert("RGB")
    flat.save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return Picture("image/jpeg", base64.b64encode(jpeg.getvalue()).decode(), reduced=True)
