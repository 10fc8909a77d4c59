"""The spellings of units, so that ``g`` is known to be ``grams``. No unit is ever converted into another."""

from datetime import timedelta
from typing import NamedTuple

# For each thing that is measured, its units; for each unit, its lower-case spellings.
_SPELLINGS = {
    "mass": (
        "microgram mcg µg μg ug | milligram mg | gram gramme gramm gramo g gr | kilogram kilo kg kgs | tonne t | ton"
        " | ounce oz | pound lb lbs"
    ),
    "length": (
        "nanometre nanometer nm | millimetre millimeter mm | centimetre centimeter cm | metre meter m"
        " | kilometre kilometer km kms | inch inches in | foot feet ft | yard yd | mile mi"
    ),
    "area": "sqm m2 m² squaremetre squaremeter | sqft ft2 ft² squarefoot squarefeet | hectare ha | acre",
    "volume": "millilitre milliliter ml | litre liter l | gallon gal | cup | tablespoon tbsp | teaspoon tsp | m3 m³",
    "time": (
        "millisecond millis ms | second sec secs s | minute min mins | hour h hr hrs | day d | week wk wks"
        " | month mo mos | year yr yrs y"
    ),
    "speed": "kph kmh km/h | mph | mps m/s | knot kn",
    "temperature": "celsius centigrade c °c ℃ | fahrenheit f °f ℉ | kelvin",
    "energy": "calorie kilocalorie kcal | kilojoule kj | kwh | wh",
    "power": "watt w | kilowatt kw | horsepower hp",
    "data": "byte | kilobyte kb | megabyte mb | gigabyte gb | terabyte tb | kib | mib | gib",
    "share": "percent percentage pct % ％",
    "scale": "cent pence minor | thousand k | million mn mio | billion bn",
}


class Unit(NamedTuple):
    measures: str
    name: str


_UNITS = {
    spelling: Unit(measures, unit.split()[0])
    for measures, units in _SPELLINGS.items()
    for unit in units.split("|")
    for spelling in unit.split()
}
_SCALE_LETTERS = {"m": _UNITS["million"], "mm": _UNITS["million"], "b": _UNITS["billion"]}
# A month and a year have no fixed length.
_DURATIONS = {
    _UNITS[name]: timedelta(**{f"{name}s": 1}) for name in ("millisecond", "second", "minute", "hour", "day", "week")
}
# In running text, "1h45m" has no metres, and "3D" no days.
_TIME_LETTERS = {"m": _UNITS["minute"], "M": _UNITS["minute"], "D": None}


def duration_of(spelling: str) -> timedelta | None:
    """Return the length of the unit of time that ``spelling`` stands for."""
    unit = _TIME_LETTERS.get(spelling, unit_of(spelling))
    return _DURATIONS.get(unit) if unit else None


def unit_after_money(spelling: str) -> Unit | None:
    """Return the unit that ``spelling`` stands for after a sum or a currency, where ``M`` is no metre."""
    return _SCALE_LETTERS.get(spelling.lower()) or unit_of(spelling)


def unit_of(spelling: str) -> Unit | None:
    """Return the unit that ``spelling`` stands for, in the singular or the plural.

    >>> unit_of("Grams") == unit_of("g") != unit_of("kg")
    True
    """
    folded = spelling.lower().replace(" ", "").replace(".", "")
    return _UNITS.get(folded) or (_UNITS.get(folded.removesuffix("s")) if len(folded) > 3 else None)
