"""Times the peers for `cargo xtask bench`.

Given a job as JSON, prints each peer's best time and its answer. Given nothing, prints versions.
"""

import json
import sys
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path


def main() -> None:
    if len(sys.argv) > 1:
        job = json.loads(sys.argv[1])
        # Only the job's own libraries are imported.
        modules = (import_module(name) for name in ("kmeans", "files", "scripts", "methods"))
        work = next(getattr(module, job["job"]) for module in modules if job["job"] in module.JOBS)
        print(json.dumps(work(job)))
    else:
        wanted = Path(__file__).with_name("requirements.txt").read_text().splitlines()
        names = {line.split(";")[0].split(">")[0] for line in wanted}
        found = {own.name.replace("_", "-"): own.version for own in distributions()}
        print(", ".join(f"{name} {found[name]}" for name in sorted(names & found.keys())))


if __name__ == "__main__":
    main()
