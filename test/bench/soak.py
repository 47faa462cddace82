#!/usr/bin/python3
"""The part of test/bench/soak that runs inside the cluster: soak.py LAUNCHES SEED."""
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

AT_A_TIME = 4
HANG_SECONDS = 60
NON_ZERO = range(1, 256)


@dataclass
class Trial:
    """A launch, and how it must end."""
    kind: str
    options: list[str]
    acts: list[str]
    statuses: range
    message: str | None  # Part of the one line that Muster must print. None: it must print none.


def draw(rng: random.Random) -> Trial:
    nodes = rng.randint(1, 6)
    ranks = rng.randint(nodes, 4 * nodes)
    options = [f"-N{nodes}", f"-n{ranks}", "-m" + rng.choice(["block", "cyclic"])]
    victim, code = rng.randrange(ranks), rng.randint(1, 100)
    sig = rng.choice([signal.SIGKILL, signal.SIGSEGV, signal.SIGTERM]).value

    def delay() -> str:
        return f"{rng.randrange(ranks)}:sleep={rng.choice([0, 0, 20, 200, 700])}"

    def failing(act: str) -> list[str]:
        return [f"{victim}:mark=struck", f"{victim}:{act}"]

    start = [delay(), "init", "litter=/dev/shm/litter.{}", f"put={rng.choice([1, 256, 65536])}", delay(),
             rng.choice(["fence", "fence=collect"]), f"get={rng.randrange(ranks)}"]
    end = [delay(), "fence", "finalize"]
    hold = start + ["fence", "mark=up", "await=never"]
    blame = f"rank {victim} on node"
    trials = [Trial("good", options, start + end, range(1), None)] * 5 + [
        Trial("abort", options, start + failing(f"abort={code}") + end, range(code, code + 1), blame),
        Trial("signal", options, start + failing(f"raise={sig}") + end, range(128 + sig, 129 + sig), blame),
        Trial("exit", options, start + failing("exit=0") + end, range(1, 2), blame),
        Trial("kill shim", options, hold, NON_ZERO, "the shim on node"),
        Trial("kill coordinator", options, hold, NON_ZERO, "coordinator was killed"),
        Trial("scancel", options, hold, range(143, 144), None),
        Trial("scancel step", options, hold, range(137, 138), None),
    ]
    if ranks > 1:
        early = [delay()] + failing(f"exit={code}") + start + end
        trials.append(Trial("exit before init", options, early, range(code, code + 1), blame))
    return rng.choice(trials)


def ask(*command: str) -> list[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.split()


def works_in(pid: str, directory: Path) -> bool:
    try:
        return directory.samefile(f"/proc/{pid}/cwd")
    except OSError:  # Another launch's, which has just ended.
        return False


def strike(kind: str, srun: int, directory: Path, rng: random.Random) -> None:
    if kind.startswith("scancel"):
        job = ask("squeue", "--noheader", "--format=%A", f"--name={directory.name}")[0]
        ask("scancel", job + (".0" if kind == "scancel step" else ""))
    elif kind == "kill coordinator":
        os.kill(int(ask("pgrep", f"--parent={srun}", "muster-coord")[0]), signal.SIGKILL)
    else:
        shims = [int(pid) for pid in ask("pgrep", "--exact", "muster-shim") if works_in(pid, directory)]
        os.kill(rng.choice(shims), signal.SIGKILL)


def run(number: int, seed: int) -> tuple[str, bool, float | None]:
    """Returns the kind of trial, whether it ended as it must, and the seconds from the failure to the end."""
    rng = random.Random(f"{seed} {number}")
    trial = draw(rng)
    directory = Path(f"launch{number}").absolute()
    directory.mkdir()
    command = ["srun", "--mpi=muster", "--quiet", f"--job-name={directory.name}", *trial.options,
               "act", *(act.format(number) for act in trial.acts)]
    with open(directory / "log", "w") as log:
        srun = subprocess.Popen(command, cwd=directory, stdout=log, stderr=log)
    deadline = time.monotonic() + HANG_SECONDS
    must_strike = "await=never" in trial.acts
    while srun.poll() is None and time.monotonic() < deadline:
        if must_strike and (directory / "up.0").exists():
            must_strike = False
            strike(trial.kind, srun.pid, directory, rng)
            (directory / "struck.0").touch()
        time.sleep(0.02)
    ended, status = time.time(), srun.poll()
    srun.kill()
    srun.wait()

    output = (directory / "log").read_text()
    lines = [line for line in output.splitlines() if "muster: " in line]
    said_right = not lines if trial.message is None else len(lines) == 1 and trial.message in lines[0]
    right = status in trial.statuses and said_right
    if not right:
        print(f"launch {number} ({trial.kind}): {'hung' if status is None else f'status {status}'}: "
              f"{' '.join(command)}\n{output}", flush=True)
    seconds = next((ended - mark.stat().st_mtime for mark in directory.glob("struck.*")), None)
    shutil.rmtree(directory, ignore_errors=True)
    return trial.kind, right, seconds


def main() -> None:
    launches, seed = int(sys.argv[1]), int(sys.argv[2])
    with ThreadPoolExecutor(AT_A_TIME) as pool:
        results = list(pool.map(lambda number: run(number, seed), range(launches)))
    endings = defaultdict(list)
    for kind, _, seconds in results:
        if seconds is not None:
            endings[kind].append(seconds)
    for kind, times in sorted(endings.items()):
        print(f"{kind:18}{len(times):5} steps ended after {statistics.median(times):.2f} s "
              f"(median), {max(times):.2f} s at most")
    wrong = sum(not right for _, right, _ in results)
    print(f"{launches} launches, {wrong} wrong")
    sys.exit(wrong != 0)


if __name__ == "__main__":
    main()
