"""The manual's examples run."""

import re
import shutil
import subprocess
import sys

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, root, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (root / page).read_text("utf-8"), re.DOTALL)
    assert examples
    shutil.copytree(root / "datasets", tmp_path / "datasets")
    for example in examples:
        (tmp_path / "example.py").write_text(example, "utf-8")
        command = [sys.executable, "example.py"]
        # A file and not a pipe, which workers that outlive a stopped example would hold open.
        with (tmp_path / "log").open("w") as log:
            done = subprocess.run(command, cwd=tmp_path, stdout=log, stderr=log, timeout=600)
        assert done.returncode == 0, example + (tmp_path / "log").read_text()
