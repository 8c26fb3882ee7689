"""How long `askloop stress` takes to find and shrink each bug of the zoo, at default settings.

Each bug gets a command of its own, in an empty folder with an empty build cache, so the times
include starting up and compiling. Further arguments go to `askloop stress`, such as `--seed 1`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

ZOO = Path(__file__).resolve().parents[1] / "tests" / "zoo"
TARGET_SECONDS = 10


def stress(problem: str, solver: str) -> tuple[str, int | None]:
    """The verdict and the size of the shrunk case."""
    command = ["stress", problem, "--solver", str(ZOO / solver), "--json", *sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-m", "askloop", *command],
            cwd=folder,
            env={**os.environ, "XDG_CACHE_HOME": folder},
            capture_output=True,
        )
    if not done.stdout:
        sys.stderr.buffer.write(done.stderr)
        return "-", None
    record = json.loads(done.stdout)
    return record["verdict"], record["size"]


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def main() -> int:
    misses = 0
    print(f"{'bug':34} verdict  size  known  seconds    CPU")
    for bug in tomllib.loads((ZOO / "bugs.toml").read_text())["bug"]:
        began, cpu = time.monotonic(), cpu_seconds()
        verdict, size = stress(bug["problem"], bug["solver"])
        seconds, cpu = time.monotonic() - began, cpu_seconds() - cpu
        met = (verdict, size) == (bug["verdict"], bug["size"]) and seconds < TARGET_SECONDS
        misses += not met
        figures = f"{verdict:7} {size!s:>5} {bug['size']:6} {seconds:8.1f} {cpu:6.1f}"
        print(f"{bug['solver']:34} {figures}{'' if met else '  missed'}", flush=True)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
