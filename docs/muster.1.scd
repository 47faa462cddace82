muster(1)

# NAME

muster - start MPI programs with srun, and see what it would do

# SYNOPSIS

*srun --mpi=muster* [_option_]... _program_ [_argument_]...

*muster* *plan*|*topo*|*inventory*|*doctor* [_option_]...

# DESCRIPTION

Muster is a Slurm plugin that connects a step's tasks by PMIx, PMI-1 or PMI-2,
and places them as *mpirun*(1) would. Slurm starts the tasks as always, so
input, output, signals, limits and accounting are those of *srun*(1).

```
srun --mpi=muster -N2 -n8 ./solver
srun --map-by=ppr:2:package:PE=4 --display-map ./solver
```

# OPTIONS OF SRUN, SBATCH AND SALLOC

On srun, each of these but *--muster=off* selects Muster, and is an error beside
another *--mpi*. On sbatch and salloc they are defaults for the job's sruns:
srun's own options win, and another *--mpi* cancels them. They reach no other
job. Steps that a task starts inherit only the choice of Muster.

*--mpi=muster*
	Use Muster. Only srun has this option.

*--muster*[*=off*]
	The same. *off* cancels a default of the job or the site.

*--host*=_list_
	The nodes to use, in order: *a*, *a:4*, *a:\**, *n[1-4]*, *+n0* (the job's
	first node), *+e:2* (two that are empty) or *^a* (not this one).

*--hostfile*=_file_
	The same from a file, in Open MPI's, MPICH's, Slurm's or PBS's form.

*--rankfile*=_file_
	The node and CPUs of each rank, in lines such as *rank 0=a slot=0-1*.

*--app*=_file_
	Start a program for each line, as one MPI_COMM_WORLD. Give srun no command.

*--map-by*=_policy_[*:*_qualifier_]...
	Distribute the ranks over *slot*, *node*, an _object_, *ppr:*_N_*:*_object_, *seq*
	or *device=*_name_. The qualifiers are *PE=*_n_, *SPAN*, *HWTCPUS*,
	*OVERSUBSCRIBE* and *NOLOCAL*.

*--rank-by*=*slot*|*node*|*fill*|*span*
	The order in which the ranks are numbered.

*--bind-to*=*none*|_object_
	Bind each rank to a *hwthread*, *core*, *l1cache*, *l2cache*, *l3cache*,
	*numa* or *package*. These are the objects of *--map-by* too.

*--cpu-set*=_list_
	Use only these cores of each node, such as *0-3,8*. They count from 0 among
	those that Slurm granted.

*--display-map*
	Print where each rank will run, with the mask that its node has given it.

*--report-bindings*
	Print the CPUs that each task really got.

*--universe*=_name_
	Let the job's steps of this _name_ connect to each other.

# COMMANDS

*muster* _command_ *--help* lists a command's options.

*muster plan* [_option_]... [*-n* _N_] [*--nodes*=_list_] [*--topology*=_file_] [*--json*]
	Print where srun would put the ranks with these options. With both
	*--nodes* and *--topology* it needs no Slurm.

*muster topo show* [_file_]
	Print this machine's topology, or that in an hwloc XML file.

*muster topo compare* _a_ _b_
	Say where two topologies differ. The status is 0 if they do not, 1 if they
	do, and 2 after an error.

*muster inventory* [*--json*]
	List the allocation's topologies and fabric devices, identical nodes grouped.

*muster doctor*
	Check the installation; see *muster*(8).

# ENVIRONMENT

Muster reads these:

*SLURM_MPI_TYPE=muster*
	As *--mpi=muster*.

*MUSTER_UNIVERSE*
	The default of *--universe*, for steps that use Muster.

*MUSTER_DEBUG=1*
	Trace each stage of the start, with its time.

Beside the variables of Slurm, PMIx and PMI, and the fabric's job key, each task
gets these:

*MPI_LOCALRANKID*, *MPI_LOCALNRANKS*
	Its rank on its node, and the number of ranks there.

*MUSTER_FABRIC_COORD*
	Its local rank, its node's index in the step, and 0, with commas between.

*MUSTER_FABRIC_DEVICE*
	The nearest active fabric device, such as *hfi1_0*, if there is one.

# EXIT STATUS

When a step can no longer succeed, Muster ends it and prints one line that names
the rank, the node and the cause. srun then exits with the code of MPI_Abort,
with 128 plus the signal that killed the rank, or with the rank's own status.
Only MPI_Abort with the code 0 gives 0.

# SEE ALSO

*srun*(1), *muster*(8), and in the directory _share/doc/muster_ of the
installation:

_migrating.md_
	Command lines of mpirun and *--mpi=pmix*, translated.

_examples/_
	Batch scripts.

_placement.md_
	Host lists, files and policies in full.

_mpi-libraries.md_
	Open MPI, MPICH and their kin.

_universes.md_
	Spawn, connect and Sessions.

_failures.md_
	What ends a step, and what does not.

_fabric.md_
	Topologies, devices and job keys.

_namespace.md_
	The PMIx keys that a rank can read.
