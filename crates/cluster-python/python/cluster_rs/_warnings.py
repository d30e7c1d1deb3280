"""The libraries' warnings as Python warnings."""

import sys
import warnings
from pathlib import Path
from types import FrameType


class ClusterWarning(UserWarning):
    """A reason for care with a result. `code` is a stable name, such as "not-converged"."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def warn(warning: Warning) -> None:
    """Warn, pointing at the first caller outside this package."""
    package = Path(__file__).parent
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and Path(frame.f_code.co_filename).is_relative_to(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
