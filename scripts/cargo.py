"""Builds the example programs through which scripts reach the library."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WAVEPROOF = Path(os.environ.get("WAVEPROOF", ROOT / "target" / "release" / "waveproof")).absolute()


def build_example(name: str, kind: str = "example") -> str:
    """The path of the program. Its kind may also be `bench`."""
    command = ["cargo", "build", "--quiet", "--release", f"--{kind}", name, "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    return next(str(path) for line in messages.splitlines() if (path := json.loads(line).get("executable")))
