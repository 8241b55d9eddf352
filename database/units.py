"""Units of measure, and quantities as they are written: "16 GB", "$1,299.00", "0.5TB"."""

import re
from datetime import date, datetime
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str  # units of one dimension convert to each other; each currency is its own
    factor: float
    singular: str
    plural: str
    spellings: tuple[str, ...] = ()  # other ways to write or say it


CLOCK = "o'clock"
DATE = "date"  # days, counted as `date.toordinal` does; no key of UNITS, since no one says it
DAYS = range(date(1000, 1, 1).toordinal(), date(3000, 1, 1).toordinal())  # not "9999-12-31"
UNITS = {
    "KB": Unit("data", 1e3, "kilobyte", "kilobytes"),
    "MB": Unit("data", 1e6, "megabyte", "megabytes", ("meg", "megs")),
    "GB": Unit("data", 1e9, "gigabyte", "gigabytes", ("gig", "gigs")),
    "TB": Unit("data", 1e12, "terabyte", "terabytes", ("tera", "teras")),
    "Hz": Unit("frequency", 1, "hertz", "hertz"),
    "kHz": Unit("frequency", 1e3, "kilohertz", "kilohertz"),
    "MHz": Unit("frequency", 1e6, "megahertz", "megahertz"),
    "GHz": Unit("frequency", 1e9, "gigahertz", "gigahertz"),
    "mm": Unit("length", 1, "millimeter", "millimeters", ("millimetre", "millimetres")),
    "cm": Unit("length", 10, "centimeter", "centimeters", ("centimetre", "centimetres")),
    "m": Unit("length", 1e3, "meter", "meters", ("metre", "metres")),
    "km": Unit("length", 1e6, "kilometer", "kilometers", ("kilometre", "kilometres", "kms")),
    "in": Unit("length", 25.4, "inch", "inches"),
    "ft": Unit("length", 304.8, "foot", "feet"),
    "yd": Unit("length", 914.4, "yard", "yards", ("yds",)),
    "mi": Unit("length", 1_609_344, "mile", "miles"),
    "m²": Unit("area", 1, "square meter", "square meters", ("square metres", "sqm", "m2")),
    "sq ft": Unit("area", 0.09290304, "square foot", "square feet", ("sf",)),
    "mg": Unit("mass", 1e-3, "milligram", "milligrams"),
    "g": Unit("mass", 1, "gram", "grams"),
    "tonne": Unit("mass", 1e6, "tonne", "tonnes", ("ton", "tons")),
    "kg": Unit("mass", 1e3, "kilogram", "kilograms", ("kilo", "kilos", "kgs")),
    "oz": Unit("mass", 28.349523125, "ounce", "ounces"),
    "lb": Unit("mass", 453.59237, "pound", "pounds", ("lbs",)),
    "ct": Unit("mass", 0.2, "carat", "carats"),
    "ml": Unit("volume", 1, "milliliter", "milliliters", ("millilitre", "millilitres", "mil")),
    "cc": Unit("volume", 1, "CC", "CC", ("c c", "cubic centimeters", "cubic centimetres")),
    "cl": Unit("volume", 10, "centiliter", "centiliters", ("centilitre", "centilitres")),
    "l": Unit("volume", 1e3, "liter", "liters", ("litre", "litres", "lt", "ltr")),
    "pt": Unit("volume", 473.176473, "pint", "pints"),
    "qt": Unit("volume", 946.352946, "quart", "quarts"),
    "gal": Unit("volume", 3785.411784, "gallon", "gallons"),
    "W": Unit("power", 1, "watt", "watts"),
    "kW": Unit("power", 1e3, "kilowatt", "kilowatts"),
    "hp": Unit("power", 745.7, "horsepower", "horsepower", ("bhp",)),
    "Wh": Unit("energy", 1, "watt hour", "watt hours"),
    "kWh": Unit("energy", 1e3, "kilowatt hour", "kilowatt hours"),
    "mAh": Unit("charge", 1, "milliamp hour", "milliamp hours"),
    "V": Unit("voltage", 1, "volt", "volts"),
    "min": Unit("time", 1, "minute", "minutes", ("mins",)),
    "h": Unit("time", 60, "hour", "hours", ("hr", "hrs")),
    "day": Unit("time", 1440, "day", "days"),
    "night": Unit("time", 1440, "night", "nights"),
    "week": Unit("time", 10_080, "week", "weeks", ("wk", "wks")),
    "fortnight": Unit("time", 20_160, "fortnight", "fortnights"),
    "month": Unit("calendar", 1, "month", "months", ("mth", "mths")),
    "year": Unit("calendar", 12, "year", "years", ("yr", "yrs")),
    CLOCK: Unit("clock", 1, "o'clock", "o'clock"),  # hours since midnight
    "am": Unit("clock", 1, "AM", "AM", ("a m", "in the morning")),
    "pm": Unit("clock", 1, "PM", "PM", ("p m", "in the afternoon", "in the evening", "at night")),
    "km/h": Unit("speed", 1, "kilometer per hour", "kilometers per hour", ("kph",)),
    "mph": Unit("speed", 1.609344, "mile per hour", "miles per hour"),
    "mpg": Unit("economy", 1, "mile per gallon", "miles per gallon"),
    "dB": Unit("loudness", 1, "decibel", "decibels"),
    "MP": Unit("pixels", 1, "megapixel", "megapixels"),
    "°C": Unit("celsius", 1, "degree Celsius", "degrees Celsius"),
    "%": Unit("share", 1, "percent", "percent", ("per cent", "pct")),
    # A plain "dollar" is the sign's, since the last unit with a spelling keeps it.
    "CAD": Unit("CAD", 1, "dollar", "dollars", ("ca$", "c$")),
    "AUD": Unit("AUD", 1, "dollar", "dollars", ("au$", "a$")),
    "NZD": Unit("NZD", 1, "dollar", "dollars", ("nz$",)),
    "SGD": Unit("SGD", 1, "dollar", "dollars", ("s$",)),
    "HKD": Unit("HKD", 1, "dollar", "dollars", ("hk$",)),
    "$": Unit("dollar", 1, "dollar", "dollars", ("usd", "bucks")),
    "€": Unit("euro", 1, "euro", "euros", ("eur",)),
    "£": Unit("sterling", 1, "pound", "pounds", ("gbp", "quid")),
    "pence": Unit("sterling", 0.01, "penny", "pence"),
    "cent": Unit("dollar", 0.01, "cent", "cents"),
    "Kč": Unit("koruna", 1, "koruna", "korunas", ("czk",)),
    "zł": Unit("zloty", 1, "zloty", "zlotys", ("pln",)),
    "¥": Unit("yen", 1, "yen", "yen", ("jpy",)),
    "₹": Unit("rupee", 1, "rupee", "rupees", ("inr", "rs")),
    "CHF": Unit("franc", 1, "franc", "francs"),
    "kr": Unit("krone", 1, "krone", "kroner", ("sek", "nok", "dkk")),
    "ZAR": Unit("rand", 1, "rand", "rand"),
    "₦": Unit("naira", 1, "naira", "naira", ("ngn",)),
    "KES": Unit("shilling", 1, "shilling", "shillings", ("ksh",)),
    "AED": Unit("dirham", 1, "dirham", "dirhams"),
    "SAR": Unit("riyal", 1, "riyal", "riyals"),
    "₪": Unit("shekel", 1, "shekel", "shekels", ("ils",)),
    "MYR": Unit("ringgit", 1, "ringgit", "ringgit"),
    "฿": Unit("baht", 1, "baht", "baht", ("thb",)),
    "IDR": Unit("rupiah", 1, "rupiah", "rupiah"),
    "CNY": Unit("yuan", 1, "yuan", "yuan", ("rmb",)),
    "₱": Unit("Philippine peso", 1, "peso", "pesos"),
    "MXN": Unit("peso", 1, "peso", "pesos"),
}
CURRENCIES = (
    "$", "€", "£", "¥", "₹", "CHF", "kr", "Kč", "zł", "CAD", "AUD", "NZD", "SGD", "HKD",
    "ZAR", "₦", "KES", "AED", "SAR", "₪", "MYR", "฿", "IDR", "CNY", "₱", "MXN",
)  # fmt: skip


def _key(spelling: str) -> str:
    return re.sub(r"[\s.-]", "", spelling).lower()


_SYMBOLS = {
    _key(spelling): symbol
    for symbol, unit in UNITS.items()
    for spelling in (symbol, unit.singular, unit.plural, *unit.spellings)
    if unit.dimension != "clock"
} | {'"': "in", "”": "in", "″": "in", "us$": "$"}
_DOLLARS = {symbol for symbol in CURRENCIES if UNITS[symbol].singular == "dollar"} - {"$"}
_SHORTENED = {"bd": "bed", "br": "bed", "ba": "bath"}

_MONEY = "|".join([*map(re.escape, CURRENCIES), r"[A-Z]{1,2}\$|USD|EUR|GBP|INR|NGN|KSh|Rs\.?|kr\."])
_QUANTITY = re.compile(
    rf"(?P<sign>[-+\u2212]?)(?P<before>{_MONEY}|) ?"
    r"(?P<digits>[-\u2212]?(?:\d+(?:[.,]\d+|[ '\u2019]\d{3})*|\.\d+)(?:[eE][-+]?\d\d?(?!\d))?)"
    r"(?:[.,]-)?[ -]?(?P<after>[^\d,;|:]{0,24}|m2)"
)
_POINT = re.compile(r"-?(?:\d*|0,000|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?(?:[eE][-+]?\d+)?")
_TIME = re.compile(r"(\d\d?)(?:[:.]([0-5]\d)(?::00)?|(?= ?[ap])) ?(?:([ap])\.?m\.?)?", re.I)
_PLAIN = str.maketrans({"\u2212": "-", "+": None, " ": None, "'": None, "\u2019": None})


def symbol(spelling: str, like: str = "") -> str | None:
    """The key in `UNITS` for a spelling. "Pounds" are money, unless `like` is a weight."""
    found = _SYMBOLS.get(_key(spelling))
    if found == "m" and like == "min":
        return like
    weight = like in UNITS and UNITS[like].dimension == "mass"
    return "lb" if weight and found == "£" and spelling[0] in "pP" else found


def counted(written: str) -> str:
    """The unit for a word that is not in `UNITS`, in the plural: "beds" for "bed" or "bd"."""
    word = written.lower()
    return _SHORTENED.get(word, word).removesuffix("s") + "s"


def split_quantity(text: str) -> tuple[str, str] | None:
    """A quantity's signed digits, with their points and commas, and its unit as written."""
    if not (match := _QUANTITY.fullmatch(text)):
        return None
    sign, before, digits, after = match.groups()
    if before == "$" and symbol(after) in _DOLLARS:  # "$12 CAD"
        before = after
    if before and after and symbol(before) != symbol(after):
        return None
    return (sign + digits).translate(_PLAIN), before or after


def parse_digits(digits: str) -> float | None:
    """The number that digits spell with a decimal point, and perhaps commas between thousands."""
    return float(digits.replace(",", "")) if _POINT.fullmatch(digits) else None


def parse_time(text: str) -> float | None:
    """A time of day, such as "18:30" or "6.30 pm", in hours since midnight."""
    if not (match := _TIME.fullmatch(text)) or int(match[1]) > (12 if match[3] else 24):
        return None
    hour = int(match[1]) % 12 + 12 * (match[3] in "pP") if match[3] else int(match[1])
    return hour + int(match[2] or 0) / 60


def spell_time(hours: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(hours * 60), 60))


def parse_date(text: str) -> float | None:
    """A date such as "2027-03-02", or "2027-03-02 19:30", in days."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    day = moment.toordinal() + (moment.hour + moment.minute / 60) / 24
    return day if text[4:8:3] == "--" and int(day) in DAYS else None


def spell_date(days: float) -> str:
    return str(date.fromordinal(int(days)))


def convert(number: float, source: str, target: str) -> float | None:
    """A number in another unit, if the two measure the same thing."""
    if source == target:
        return number
    if source in UNITS and target in UNITS and UNITS[source].dimension == UNITS[target].dimension:
        return float(f"{number * UNITS[source].factor / UNITS[target].factor:.12g}")
    return None
