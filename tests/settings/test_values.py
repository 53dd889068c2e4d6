"""The spellings of durations and sizes, without a process for each."""

from datetime import timedelta

import pytest

from foregate import values

SIZES = {
    0: 0,
    "1000": 1000,
    1e6: 10**6,
    "12 B": 12,
    "10MB": 10**7,
    "10 MiB": 10 << 20,
    "10m": 10 << 20,
    " 1.5K ": 1536,
    "2gb": 2 * 10**9,
    "1TiB": 1 << 40,
}
SECONDS = {0: 0, 90: 90, 0.25: 0.25, ".5": 0.5, "90s": 90, "250 ms": 0.25, "2m": 120, "1.5H": 5400}
NONSENSE = ["", "ten", "-1", -1, "1,000", "1 2", "10 furlongs", True, float("nan"), [1]]


@pytest.mark.parametrize("spelling", SIZES)
def test_sizes(spelling):
    assert values.read_size(spelling) == SIZES[spelling]


@pytest.mark.parametrize("spelling", SECONDS)
def test_durations(spelling):
    assert values.read_duration(spelling) == timedelta(seconds=SECONDS[spelling])


@pytest.mark.parametrize("read", [values.read_size, values.read_duration, values.read_count])
def test_nonsense_is_refused_and_quoted(read):
    for spelling in NONSENSE:
        with pytest.raises(ValueError, match=" is not ") as refusal:
            read(spelling)
        assert str(refusal.value).startswith(repr(spelling))
