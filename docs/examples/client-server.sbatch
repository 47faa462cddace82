#!/bin/bash
# Two steps that meet through MPI_Publish_name and MPI_Comm_connect. Muster's options hold for each srun.
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --universe=service

srun --host=+n0:2 ./service server &
srun --host=+n1:3 ./service client && wait $!
