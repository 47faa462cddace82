#!/bin/bash
# Two programs in one MPI_COMM_WORLD: a solver on two nodes, and a writer with a node to itself.
#SBATCH --nodes=3
#SBATCH --exclusive

cat > "coupled-$SLURM_JOB_ID.app" << END
-n 4 --host +n0:2,+n1:2 ./solver
-n 1 --host +e:1        ./writer
END
srun --app="coupled-$SLURM_JOB_ID.app"
