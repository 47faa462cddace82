#!/bin/bash
# Four ranks on each of two nodes, where Slurm puts them.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4

srun --mpi=muster ./solver
