#!/bin/bash
# Three independent runs at once, each on a node that no other step is using.
#SBATCH --nodes=3
#SBATCH --exclusive

for member in 1 2 3; do
    srun --host=+e:1 --ntasks=4 --output="member-$member.out" ./solver &
done
wait
