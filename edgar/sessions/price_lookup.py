"""Finding a model's prices among those that genai-prices ships. This is slow to import."""

from __future__ import annotations

import re
from datetime import UTC, datetime, time

from genai_prices import data, types
from genai_prices.data_snapshot import find_provider_by_id

from edgar.sessions.prices import DAY_SECONDS, PriceList, Rates, Tier

#: These run a model on one's own machine, so its maker's price does not apply.
_LOCAL_PROVIDERS = re.compile(r"ollama|lm.?studio|llama.?cpp|vllm|mlx|local|^oss$")
#: What can stand around a model's name without making it another model: a path, Bedrock's
#: region, maker and version, a date, a release stage, and Claude Code's mark of a long context.
_DECORATION = re.compile(
    r"""
    ^.*/ | ^([a-z-]+\.)+(?=[a-z])
    | [-@]20\d\d-?\d\d-?\d\d | -preview(-\d\d-\d\d(\d\d)?)? | -latest | -thinking$
    | -v\d(:\d)?$ | -00\d$ | \[1m]$
    """,
    re.VERBOSE,
)
_MILLION = 1_000_000


def look_up(model: str, provider: str, service: str) -> PriceList | None:
    """The named provider's prices if it lists the model, or else those of the model's maker."""
    model, provider = model.lower().removesuffix("[1m]"), provider.lower()
    if not provider and "/" in model:
        provider, model = model.split("/", 1)
    if _LOCAL_PROVIDERS.search(provider):
        return None
    named = find_provider_by_id(data.providers, provider) if provider else None
    short = model.rpartition("/")[2]
    makers = [p for p in data.providers if p.model_match and p.model_match.is_match(short)]
    offers = [(maker, name) for maker in makers for name in (short, _bare(short))]
    for seller, name in [(named, model), *offers] if named else offers:
        found = seller.find_model(name, all_providers=data.providers)
        if found and (_bare(found.id) == _bare(name) or _spells_out(found.match, name)):
            return _price_list(found, service)
    return None


def _bare(name: str) -> str:
    return _DECORATION.sub("", name.lower()).replace(".", "-")


def _spells_out(clause: types.MatchLogic, name: str) -> bool:
    """The library also matches parts of names, which would price `x-1-mini` as `x-1`."""
    match clause:
        case types.ClauseOr(parts) | types.ClauseAnd(parts):
            return any(_spells_out(part, name) for part in parts)
        case types.ClauseRegex(pattern):
            return re.fullmatch(pattern, name) is not None
        case (
            types.ClauseEquals(text)
            | types.ClauseStartsWith(text)
            | types.ClauseEndsWith(text)
            | types.ClauseContains(text)
        ):
            return _bare(text) == _bare(name)


def _price_list(model: types.ModelInfo, service: str) -> PriceList | None:
    """Ask the library for the price at each moment at which it can change."""
    dated = model.prices if isinstance(model.prices, list) else []
    constraints = [price.constraint for price in dated]
    constraints += [variant.constraint for variant in model.price_variants or ()]
    starts, times_of_day = {0.0}, {0}
    for constraint in constraints:
        if isinstance(constraint, types.StartDateConstraint):
            starts.add(datetime.combine(constraint.start_date, time(), UTC).timestamp())
        elif isinstance(constraint, types.TimeOfDateConstraint):
            times_of_day |= {_seconds(constraint.start_time), _seconds(constraint.end_time)}
    context = {"service_tier": service, "speed": service} if service else None
    price_list = PriceList(sorted(starts), sorted(times_of_day), [])
    for start in price_list.starts:
        moments = [datetime.fromtimestamp(start + s, UTC) for s in price_list.times_of_day]
        prices = [model.get_prices(moment, context) for moment in moments]
        if any(price.input_mtok is None or price.output_mtok is None for price in prices):
            return None
        price_list.tiers.append([_tiers(price) for price in prices])
    return price_list


def _seconds(of_day: time) -> int:
    offset = of_day.utcoffset()
    local = of_day.hour * 3600 + of_day.minute * 60 + of_day.second
    return (local - int(offset.total_seconds() if offset else 0)) % DAY_SECONDS


def _tiers(price: types.ModelPrice) -> list[Tier]:
    tiered = [value for value in vars(price).values() if isinstance(value, types.TieredPrices)]
    limits = sorted({0, *(tier.start for value in tiered for tier in value.tiers)})
    return [Tier(above, _rates(price, above)) for above in limits]


def _rates(price: types.ModelPrice, above: int) -> Rates:
    """A kind of input that has no price of its own costs as much as the wider kind."""

    def rate(name: str, otherwise: float = 0.0, per: int = _MILLION) -> float:
        value = getattr(price, name)
        if isinstance(value, types.TieredPrices):
            value = [value.base, *(tier.price for tier in value.tiers if tier.start <= above)][-1]
        return otherwise if value is None else float(value / per)

    plain = rate("input_mtok")
    write = rate("cache_write_mtok", plain)
    return Rates(
        input=plain,
        cache_read=rate("cache_read_mtok", plain),
        cache_write=write,
        cache_write_1h=rate("cache_write_1h_mtok", write),
        output=rate("output_mtok"),
        web_search=rate("web_searches_kcount", per=1000),
    )
