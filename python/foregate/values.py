"""Reads one setting's value, as a flag, a TOML file or Python code spells it.

Each reader raises ValueError with the cause. Its caller adds the key.
"""

import os
import re
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

Units = Mapping[str, int | Decimal]

SECONDS: Units = {"": 1, "s": 1, "ms": Decimal("0.001"), "m": 60, "min": 60, "h": 3600, "d": 86400}
BYTES = {"": 1, "b": 1} | {
    letter + suffix: base**power
    for power, letter in enumerate("kmgt", start=1)
    for suffix, base in (("", 1024), ("ib", 1024), ("b", 1000))
}
LONGEST = timedelta(days=3650)
LARGEST_SIZE = 1 << 62
LARGEST_COUNT = 1 << 20


def read_switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{value!r} is not true or false")
    return value


def read_count(value: object) -> int:
    count = _read_quantity(value, {"": 1}, "a whole number")
    if count != int(count) or not 1 <= count <= LARGEST_COUNT:
        raise ValueError(f"{value!r} is not a whole number from 1 to {LARGEST_COUNT}")
    return int(count)


def read_size(value: object) -> int:
    size = _read_quantity(value, BYTES, 'a size; write bytes, or text such as "10MB" or "10 MiB"')
    return min(int(size), LARGEST_SIZE)


def read_duration(value: object) -> timedelta:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    seconds = _read_quantity(value, SECONDS, 'a duration; write seconds, or text such as "90s"')
    return timedelta(seconds=min(float(seconds), LONGEST.total_seconds()))


def read_text(value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool) or not isinstance(value, str | int):  # 1.10 would become "1.1".
        raise ValueError(f"{value!r} is not text; put it in quotes")
    text = str(value)
    if "\0" in text or re.search("[\ud800-\udfff]", text):
        raise ValueError(f"{text!r} holds a NUL, or bytes that are not UTF-8")
    return text


def read_mode(value: object) -> str:
    """660 and 0o660 both arrive as numbers. A small one must be a usual mode in octal."""
    if type(value) is not int or value >= 600:
        return read_text(value)
    if not re.fullmatch("6[046][046]|7[057][057]", mode := f"{value:o}"):
        raise ValueError(f'{value} could be decimal or octal; put it in quotes, as in "660"')
    return mode


def read_path(value: object, base: Path) -> Path:
    text = read_text(value)
    if not text:
        raise ValueError("the path is empty")
    return base / os.path.expanduser(text)


def read_list(value: object) -> list[str]:
    return [read_text(item) for item in (value if isinstance(value, list | tuple) else [value])]


def read_addresses(value: object, base: Path) -> list[str]:
    addresses = [text.strip() for text in read_list(value)]
    if not addresses:
        raise ValueError("the list of addresses is empty")
    return [
        f"unix:{read_path(text.removeprefix('unix:'), base)}" if text.startswith("unix:") else text
        for text in addresses
    ]


def read_map(value: object) -> dict[str, str]:
    """Takes a mapping, or K=V texts."""
    if isinstance(value, Mapping):
        pairs = {read_text(key): read_text(item) for key, item in value.items()}
    else:
        pairs = {}
        for text in read_list(value):
            key, equals, pairs[key] = text.partition("=")
            if not equals:
                raise ValueError(f"{text!r} is not K=V")
    for key in pairs:
        if not key or "=" in key:
            raise ValueError(f"{key!r} is not a name")
    return pairs


def read_programs(value: object, base: Path) -> dict[str, str]:
    return {
        key: str(read_path(program, base)) if "/" in program else program
        for key, program in read_map(value).items()
    }


def _read_quantity(value: object, units: Units, expected: str) -> Decimal:
    text = format(value, "f") if isinstance(value, float) else str(value)
    match = re.fullmatch(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*([a-z]*)\s*", text.lower())
    if match is None or match[2] not in units:
        raise ValueError(f"{value!r} is not {expected}")
    return Decimal(match[1]) * units[match[2]]
