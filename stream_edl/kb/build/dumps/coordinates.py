"""Where on Earth a page's own subject is."""

import re

COORD = re.compile(r"\{\{ *[Cc]oord *\|([^{}]*)")
IN_TITLE = re.compile(r"display *= *(?:[^|]*title|t\b|it\b|ti\b)")
INFOBOX_FIELD = re.compile(r"\|\s*(?:coordinates|coords?)\s*=\s*\Z")
OTHER_GLOBE = re.compile(r"globe[:=] *(?!earth)\w", re.IGNORECASE)
ANGLE = re.compile(r"[-+]?(?:\d{1,3}\.?\d*|\.\d+)")

OLD_START = re.compile(r"lat(?:_?d|_deg|_degrees|itude) *= *[-\d]")
OLD_FIELD = re.compile(
    r"\|\s*(lat|lon)"
    r"(?:g?itude|g?_?([dms]|deg|min|sec|degrees|minutes|seconds|NS|EW|dir|direction)) *=([^|{}\n]*)"
)
OLD_ORDER = {"": 0, "d": 0, "de": 0, "m": 1, "mi": 1, "s": 2, "se": 2}

Point = tuple[float, float]


def coordinates(markup: str) -> Point | None:
    """The point by the title, or else in the infobox. Any other is of something that the page mentions."""
    uses = list(COORD.finditer(markup))
    own = [use for use in uses if IN_TITLE.search(use[1])] or [
        use for use in uses[:1] if INFOBOX_FIELD.search(markup, max(0, use.start() - 80), use.start())
    ]
    if not own:
        return _from_infobox_fields(markup)
    if OTHER_GLOBE.search(own[0][1]):
        return None
    arguments = [part.strip().upper() for part in own[0][1].split("|") if "=" not in part and ":" not in part]
    split = next((at for at, part in enumerate(arguments, 1) if part in ("N", "S")), 1)
    return _point(arguments[:split], arguments[split:])


def _from_infobox_fields(markup: str) -> Point | None:
    """Before 2017, infoboxes had a field for each of degrees, minutes, seconds and direction."""
    first = OLD_START.search(markup)
    if first is None or OTHER_GLOBE.search(markup):
        return None
    axes = {"lat": [""] * 4, "lon": [""] * 4}
    for axis, unit, value in OLD_FIELD.findall(markup, max(0, first.start() - 300), first.start() + 600):
        place = OLD_ORDER.get(unit[:2], 3)
        axes[axis][place] = axes[axis][place] or value.strip().upper()
    return _point(axes["lat"], axes["lon"])


def _point(north: list[str], east: list[str]) -> Point | None:
    latitude, longitude = _degrees(north), _degrees(east)
    if latitude is None or longitude is None or abs(latitude) > 90 or abs(longitude) > 180:
        return None
    return latitude, longitude


def _degrees(parts: list[str]) -> float | None:
    """Degrees, then perhaps minutes, seconds and a direction."""
    numbers = [part.replace("−", "-") or "0" for part in parts if part not in ("N", "S", "E", "W")]
    if not numbers or not parts[0] or not all(map(ANGLE.fullmatch, numbers)):
        return None
    size = sum(abs(float(number)) / unit for number, unit in zip(numbers, (1, 60, 3600), strict=False))
    return -size if numbers[0].startswith("-") or "S" in parts or "W" in parts else size
