"""Every speed and memory benchmark, each in a process of its own. It needs two idle cores.

uv run --group benchmark python -m benchmarks
"""

import subprocess
import sys

BENCHMARKS = (
    ["interfaces"],
    ["peers", "1"],
    ["peers", "2"],
    ["sweeps"],
    ["vectors"],
    ["own_models"],
    ["everyday"],
    ["changing"],
    ["filter"],
    ["growth"],
    ["page"],
)

failed = False
for name, *arguments in BENCHMARKS:
    print(f"\n== {name}", flush=True)
    failed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode != 0
sys.exit(failed)
