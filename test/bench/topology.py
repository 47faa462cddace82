#!/usr/bin/python3
"""The measurements of test/bench/topology. Runs as root in an allocation, and edits plugstack.conf."""

import os
import re
import statistics
import subprocess
import time
from pathlib import Path

RUNS = 9
LARGE_MACHINE = "package:2 l3:8 [numa] l2:8 l1d:1 l1i:1 core:1 pu:2"
PLUGSTACK = Path(os.environ["SLURM_CONF"]).with_name("plugstack.conf")


def run(*command: str) -> str:
    return subprocess.run(command, check=True, timeout=60, capture_output=True, text=True).stderr


def wall_ms(*command: str) -> float:
    start = time.perf_counter()
    run(*command)
    return (time.perf_counter() - start) * 1000


def shim_start_ms(origin: str) -> float:
    """The median time until the shim lets its task run, by its own trace."""
    times = []
    for _ in range(RUNS):
        trace = run("env", "MUSTER_DEBUG=1", "srun", "--mpi=muster", "-N1", "-n1", "-w", "n1", "true")
        if f"loaded from {origin}" not in trace:
            raise SystemExit(f"the topology did not come from {origin}:\n{trace}")
        times.append(float(re.findall(r"([\d.]+) ms: the tasks are released", trace)[0]))
    return statistics.median(times)


def time_shim() -> None:
    original = PLUGSTACK.read_text()
    plugin = Path(original.split()[1])
    recorder = next(found for top in plugin.parents for found in top.glob("libexec/muster/muster-record-*"))
    machine = PLUGSTACK.with_name("large.xml")
    run("lstopo-no-graphics", "--force", "--input", LARGE_MACHINE, str(machine))
    own = shim_start_ms("/run/muster/topology.xml")
    print(f"shim's start, this machine's {os.cpu_count()} threads: {own:.1f} ms")
    try:
        PLUGSTACK.write_text(f"required {plugin} topology={machine}\n")
        print(f"shim's start, 256 threads from a file that is newer than slurmd: "
              f"{shim_start_ms(str(machine)) - own:+.1f} ms")
        run("srun", "-N1", "-n1", "-w", "n1", str(recorder), f"topology={machine}")
        print(f"shim's start, 256 threads, recorded: {shim_start_ms('/run/muster/site') - own:+.1f} ms")
    finally:
        PLUGSTACK.write_text(original)


def time_inventory() -> None:
    pairs = [(wall_ms("srun", "true"), wall_ms("muster", "inventory")) for _ in range(RUNS)]
    floor, inventory = (statistics.median(times) for times in zip(*pairs))
    print(f"{os.environ['SLURM_JOB_NUM_NODES']} nodes: srun true {floor:.0f} ms, "
          f"muster inventory {inventory:.0f} ms, ratio {inventory / floor:.2f}")


if __name__ == "__main__":
    time_shim()
    time_inventory()
