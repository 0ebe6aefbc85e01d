import json

import pytest

from glyphwise.modeling import stand_in


def test_the_stand_in_has_the_published_size():
    count = sum(
        weight.numel() for part in (stand_in._Vision(), stand_in._Writer()) for weight in part.parameters()
    )
    assert count == pytest.approx(57.9e6, rel=0.005)


def test_every_length_is_timed_alone_and_in_bulk(cli):
    done = cli("bench", "--json", "--rounds", "1", "--threads", "2")
    rows = {(row["formula"], row["mode"]): row for row in map(json.loads, done.stdout.splitlines())}
    lengths = {"short": 20, "typical": 60, "long": 150}
    assert list(rows) == [(name, mode) for name in lengths for mode in ("single", "bulk")], done.stderr
    for (name, _), row in rows.items():
        assert row["tokens"] == pytest.approx(lengths[name], rel=0.15)
        assert row["ratio"] == pytest.approx(row["stand_in_ms"] / row["glyphwise_ms"])
