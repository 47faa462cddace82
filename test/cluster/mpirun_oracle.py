#!/usr/bin/env python3
"""Compares `muster plan` with the dry run of Open MPI 5's mpirun, on generated requests.

    mpirun_oracle.py MUSTER MPIRUN [REQUESTS [SEED]]

The two must put every rank on the same node and CPUs, or both refuse. A request that meets one of the
differences in docs/placement.md is counted under that name instead. Exits with 1 on any other difference.
"""
import collections
import json
import random
import re
import subprocess
import sys
import tempfile

TOPOLOGY = "pack:2 l3:2 [numa] core:2 pu:2"
CORES = 8
CORES_IN = {"package": 4, "l3cache": 2, "numa": 2, "core": 1, "hwthread": 0.5}

Request = collections.namedtuple("Request", "slots ranks mapping qualifiers ranking binding")


def generate(rng):
    slots = {node: rng.randint(1, CORES) for node in rng.sample("abc", rng.randint(1, 3))}
    mapping = rng.choice(["", "slot", "node", *CORES_IN, "package", "numa", "ppr:1:package", "ppr:2:numa",
                          "ppr:2:node"])
    qualifiers = rng.choice(["", "", "", "", ":SPAN", ":PE=2", ":PE=3", ":HWTCPUS", ":OVERSUBSCRIBE"])
    if qualifiers == ":SPAN" and mapping not in CORES_IN:
        qualifiers = ""
    ranking = rng.choice(["", "", "slot", "node", "fill", "span"])
    binding = rng.choice(["", "", "", "core", "core", "core", "none", "numa", "package", "hwthread"])
    if rng.random() < 0.9:  # Most requests should be ones that can be met.
        if qualifiers.startswith(":PE"):
            mapping = rng.choice(["slot", "node", "package", "ppr:1:package"])
            binding = rng.choice(["", "core"])
        if ranking in ("fill", "span") and mapping in ("slot", "node", "ppr:2:node"):
            ranking = ""
    if not mapping + qualifiers + binding:
        binding = "core"  # Otherwise Muster leaves the binding to Slurm.
    ranks = rng.choice([None, *(rng.randint(1, sum(slots.values()) + 1) for _ in range(4))])
    return Request(slots, ranks, mapping, qualifiers, ranking, binding)


def options(request):
    pairs = [("--host", ",".join(f"{node}:{count}" for node, count in request.slots.items())),
             ("-n", request.ranks), ("--map-by", request.mapping + request.qualifiers),
             ("--rank-by", request.ranking), ("--bind-to", request.binding)]
    return [str(word) for pair in pairs if pair[1] for word in pair]


def known_difference(request, ours, theirs):
    """The row of the documentation's table that explains a disagreement, if one does."""
    mapped = CORES_IN.get(request.mapping.split(":")[-1], CORES)
    if request.binding == "hwthread" and request.qualifiers != ":HWTCPUS" and request.mapping != "hwthread":
        return "--bind-to=hwthread without HWTCPUS"
    numa_over_cache = (request.mapping, request.binding) == ("l3cache", "numa")
    if theirs is None and (CORES_IN.get(request.binding, 0) > mapped or numa_over_cache):
        return "binding above the mapped object"
    if request.mapping == "node" and len(set(request.slots.values())) > 1 and theirs is None:
        return "--map-by=node on uneven slots"
    if request.mapping.startswith("ppr") and request.ranks and ours and len(theirs or []) != len(ours):
        return "ppr with a smaller -n"
    if request.mapping == "ppr:2:numa" and request.ranks and any(n % 2 for n in request.slots.values()):
        return "ppr on slots that end inside an object"
    if request.qualifiers == ":OVERSUBSCRIBE" and request.mapping != "slot":
        return "oversubscription"
    if request.qualifiers.startswith(":PE") and not request.ranks and ours and theirs is None:
        return "PE without -n"
    return None


def run(command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=30)
    return result.stdout if result.returncode == 0 else None


def numbers(text):
    spans = [[int(end) for end in span.split("-")] for span in text.split(",") if span]
    return [number for span in spans for number in range(span[0], span[-1] + 1)]


def muster_plan(muster, topology, request):
    output = run([muster, "plan", "--json", "--nodes=a,b,c", f"--topology={topology}", *options(request)])
    return output and [(rank["node"], numbers(rank["cpus"])) for rank in json.loads(output)["ranks"]]


def mpirun_plan(mpirun, topology, request):
    output = run([mpirun, "--allow-run-as-root", "--prtemca", "plm_ssh_agent", "/bin/false",
                  "--prtemca", "hwloc_use_topo_file", topology, "--runtime-options", "donotlaunch",
                  "--display", "map", *options(request), "true"])
    if output is None:
        return None
    ranks = {}
    for node, lines in re.findall(r"Data for node: (\w+)(.*?)(?=Data for node|\Z)", output, re.S):
        for rank, bound in re.findall(r"Process rank: (\d+) Bound: (.*)", lines):
            cpus = []
            for kind, listed in re.findall(r"(core|hwt):L([\d,-]+)", bound):
                threads = 2 if kind == "core" else 1
                cpus += [threads * index + thread for index in numbers(listed) for thread in range(threads)]
            ranks[int(rank)] = (node, cpus)
    return [ranks[rank] for rank in sorted(ranks)]


def main(muster, mpirun, requests="400", seed="1"):
    rng = random.Random(int(seed))
    tally = collections.Counter()
    with tempfile.NamedTemporaryFile(suffix=".xml") as topology:
        subprocess.run(["lstopo-no-graphics", "-f", "-i", TOPOLOGY, "--of", "xml", topology.name], check=True)
        for _ in range(int(requests)):
            request = generate(rng)
            ours = muster_plan(muster, topology.name, request)
            theirs = mpirun_plan(mpirun, topology.name, request)
            if ours == theirs:
                tally["same layout" if ours else "both refuse"] += 1
            elif reason := known_difference(request, ours, theirs):
                tally[f"known: {reason}"] += 1
            else:
                tally["DIFFERENT"] += 1
                print(*options(request), f"\n  muster: {ours}\n  mpirun: {theirs}")
    for outcome, count in tally.most_common():
        print(f"{count:4} {outcome}")
    return 1 if tally["DIFFERENT"] or tally["same layout"] < int(requests) / 2 else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
