#!/bin/bash
# MPI with OpenMP: a rank on each package, with two cores for its threads.
#SBATCH --nodes=2
#SBATCH --exclusive

export OMP_NUM_THREADS=2
srun --map-by=ppr:1:package:PE=$OMP_NUM_THREADS --report-bindings ./solver
