"""The prices of the models in use, kept in the index, so that genai-prices is seldom imported."""

from __future__ import annotations

import zlib
from importlib.util import find_spec

from edgar.base.errors import EdgarError
from edgar.search.index import Index
from edgar.sessions.prices import PriceList
from edgar.transcript.source import file_revision
from edgar.transcript.usage import Usage

#: Raise it when the rules for reading usage, or for finding or applying a price, change.
_RULES = 2
# No model has a longer name, and matching an endless one would be slow.
_LONGEST_NAME = 200


def prices_version() -> int:
    """A number that differs whenever the installed prices may."""
    package = find_spec("genai_prices")
    if package is None or package.origin is None:
        raise EdgarError("The package genai-prices is missing.", "Install edgar again.")
    data = package.origin.removesuffix("__init__.py") + "data.py"
    return zlib.crc32(f"{_RULES} {file_revision(data)}".encode())


class PriceCache:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.version = prices_version()
        self._known: dict[tuple[str, str, str], PriceList | None] = {}

    def dollars(self, usage: Usage, time: float) -> float | None:
        """None if the model has no price."""
        offer = usage.model, usage.provider, usage.service
        if offer not in self._known:
            self._known[offer] = self._load(*offer)
        price_list = self._known[offer]
        return price_list.dollars(usage, time) if price_list else None

    def _load(self, model: str, provider: str, service: str) -> PriceList | None:
        import msgspec

        if not 0 < len(model) <= _LONGEST_NAME:
            return None
        offer = ascii((model, provider, service))
        query = "SELECT price_list FROM prices WHERE offer = ? AND version = ?"
        for (stored,) in self._index.rows(query, (offer, self.version)):
            return msgspec.json.decode(stored, type=PriceList) if stored else None

        from edgar.sessions.price_lookup import look_up

        found = look_up(model, provider, service)
        with self._index.transaction() as db:
            encoded = msgspec.json.encode(found) if found else None
            db.execute("REPLACE INTO prices VALUES (?, ?, ?)", (offer, self.version, encoded))
        return found
