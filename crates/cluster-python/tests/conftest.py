import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def iris():
    return pd.read_csv(ROOT / "datasets/iris.csv", float_precision="round_trip")


@pytest.fixture
def penguins():
    return pd.read_csv(ROOT / "datasets/penguins.csv", float_precision="round_trip")


@pytest.fixture
def blobs():
    """Four overlapping groups in three columns, so that a fit takes many iterations."""
    random = np.random.default_rng(0)
    return 2 * random.normal(size=(4, 3))[random.integers(4, size=3000)] + random.normal(
        size=(3000, 3)
    )


@pytest.fixture(scope="session")
def cluster():
    """Runs the command, which is `CLUSTER_BIN` or else built by cargo, and gives its JSON."""
    given = os.environ.get("CLUSTER_BIN")
    program = [given] if given else ["cargo", "run", "--quiet", "--"]

    def run(*arguments):
        command = [*program, *map(str, arguments), "--json"]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
