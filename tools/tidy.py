#!/usr/bin/python3
"""Runs clang-tidy on source files, several to a translation unit.

Nearly all of clang-tidy's time goes to the headers, which the files of one directory share. Files that do
not compile in their batch, because two keep the same name private, get a batch of their own.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
Flags = tuple[str, ...]


def flags_by_file(build: Path) -> dict[Path, Flags]:
    """What the compiler is told about the language, macros and headers, for each file that it builds."""
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags = tuple(word for word in words if word.startswith(("-std", "-D", "-I", "-isystem")))
        found[(build / entry["file"]).resolve()] = flags
    return found


def findings(build: Path, files: list[Path], flags: Flags) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=files[0].suffix) as batch:
        batch.writelines(f'#include "{file}" // NOLINT\n' for file in files)
        batch.flush()
        source = str(files[0]) if len(files) == 1 else batch.name
        result = subprocess.run(["clang-tidy", "--quiet", f"--config-file={CONFIG}", source, "--", *flags],
                                cwd=build, capture_output=True, text=True)
    if result.returncode == 0:
        return ""
    broken = re.findall(r"^(.+?):\d+:\d+: .*\[clang-diagnostic-error\]$", result.stdout, re.M)
    if len(files) == 1 or not broken:
        return result.stdout or f"{files[0]}: clang-tidy failed\n{result.stderr}"
    apart = [file for file in files[1:] if str(file) in broken] or files[1::2]
    return findings(build, apart, flags) + findings(build, [f for f in files if f not in apart], flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Meson build directory")
    parser.add_argument("files", nargs="+")
    arguments = parser.parse_args()
    build = arguments.build.resolve()

    known = flags_by_file(build)
    # What Meson does not build, such as a fuzz target, may use any of the project's headers and libraries.
    every_flag = tuple(dict.fromkeys(flag for file in known if file.suffix == ".cpp" for flag in known[file]))
    batches = defaultdict(list)
    for file in (Path(name).resolve() for name in arguments.files):
        batches[file.parent, file.suffix, known.get(file, every_flag)].append(file)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(findings, build, files, flags)
                for (_, _, flags), files in sorted(batches.items(), key=lambda batch: -len(batch[1]))]
        for run in runs:
            print(run.result(), end="", flush=True)
    sys.exit(1 if any(run.result() for run in runs) else 0)


if __name__ == "__main__":
    main()
