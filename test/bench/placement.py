#!/usr/bin/env python3
"""The measurements of test/bench/placement.

    placement.py plan MUSTER     anywhere
    placement.py launch          in a job of four nodes
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time

POLICIES = ["--map-by=package --bind-to=core", "--map-by=numa:SPAN --bind-to=core --json"]
LAUNCHES = ["-N4 -n4", "--host=+n0,+n1,+n2,+n3", "--host=+n3,+n2,+n1,+n0", "--host=+e",
            "--bind-to=core -N4 -n4", "--map-by=ppr:1:package -N4 -n4"]


def measure(command: list[str]) -> tuple[float, float]:
    """Milliseconds, and megabytes at the peak."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024


def plan(muster: str) -> None:
    with tempfile.NamedTemporaryFile(suffix=".xml") as topology:
        subprocess.run(["lstopo-no-graphics", "-f", "-i", "pack:2 l3:4 [numa] core:16 pu:2", topology.name],
                       check=True)
        for policy in POLICIES:
            for nodes in (1_000, 10_000, 100_000):
                command = [muster, "plan", f"--nodes=n[1-{nodes}]", f"--topology={topology.name}"]
                command += policy.split()
                milliseconds, megabytes = statistics.median_low(measure(command) for _ in range(3))
                print(f"{nodes:7} x 128  {milliseconds:6.0f} ms  {megabytes:4.0f} MB  {policy}", flush=True)


def launch() -> None:
    rounds = [[measure(["srun", "--mpi=muster", *options.split(), "true"])[0] for options in LAUNCHES]
              for _ in range(21)]
    medians = [statistics.median(times) for times in zip(*rounds)]
    for options, median in zip(LAUNCHES, medians):
        print(f"{median:6.1f} ms  {median - medians[0]:+6.1f} ms  srun --mpi=muster {options} true")


if __name__ == "__main__":
    if sys.argv[1:] == ["launch"]:
        launch()
    else:
        plan(sys.argv[2])
