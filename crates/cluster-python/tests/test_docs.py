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
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, example + done.stderr
