import importlib
import random

import pytest


@pytest.fixture
def checks(root, monkeypatch):
    """Import a module of `tests/checks`."""
    monkeypatch.syspath_prepend(root / "tests" / "checks")
    return importlib.import_module


@pytest.fixture
def walks(checks):
    """Random formulas that the grammar allows."""
    draw = random.Random(0)
    return [checks("walks").random_walk(draw) for _ in range(300)]
