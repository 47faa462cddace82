muster(8)

# NAME

muster - install and run Muster, the MPI launcher for Slurm

# DESCRIPTION

Muster is a SPANK plugin, _muster.so_, with a few helper programs, and an MPI
plugin, _mpi_muster.so_, that gives Slurm the name *muster*. It has no
daemon and no setuid program, and it leaves alone every step that does not ask
for it. *muster*(1) is for users.

It needs Linux 5.3 or later, glibc 2.34 or later, Slurm 22.05 or later, OpenPMIx
4.2 or later, and hwloc 2.4 or later. Slurm need not be built with PMIx.

# INSTALL

Put the same release, at the same path, on every node and on every machine that
runs srun, sbatch or salloc. Build it where the site's own Slurm is installed.

On Debian, in a clone of the source, build one package for all machines:

```
packaging/build-deb /tmp
apt-get install /tmp/muster_*.deb
```

_packaging/_ also has an RPM spec and a Spack recipe. Without a package:

```
meson setup build --prefix=/opt/muster -Dslurm=SLURM_PREFIX \\
    -Dplugindir=SLURM_PLUGIN_DIRECTORY
meson install -C build
```

*-Dslurm* is for a Slurm that is not in _/usr_, and *scontrol show config* names
the plugin directory as PluginDir. The "build" lines of _tools/packages.txt_
list what the build needs. Every machine needs the shared libraries of Slurm
(libslurm, which Debian packages apart from slurmd), OpenPMIx, hwloc, libevent
and libsodium. Do not copy or move _muster.so_ alone: it finds the helpers from
its own place.

Without *-Dplugindir*, as with Spack, append the directory of _mpi_muster.so_ to
PluginDir in *slurm.conf*(5), after a colon. That directory must then exist on
the controller too: where it is missing, Slurm refuses the whole of slurm.conf.

# ENABLE

On the nodes and then on the other machines, with _/opt/muster/share_ for
_/usr/share_ if you have installed there:

```
cd /etc/slurm
mkdir -p plugstack.conf.d
grep -qs '^include.*plugstack.conf.d' plugstack.conf ||
    echo 'include /etc/slurm/plugstack.conf.d/*.conf' >> plugstack.conf
ln -s /usr/share/muster/muster.conf plugstack.conf.d/
```

Then restart slurmd on each node, which running jobs survive, and check:

```
systemctl restart slurmd
salloc -N2 muster doctor
```

A "configless" site makes no link, because Slurm does not distribute
_plugstack.conf.d_. Put the last line of _muster.conf_ first in the controller's
_plugstack.conf_, and run *scontrol reconfigure* before the restart. Every
machine gets that line at once, so install Muster on all of them beforehand.

Users now choose Muster with *srun --mpi=muster*. To choose for them, set
*MpiDefault=muster* in slurm.conf, or give the argument *serve=pmix*.

# ARGUMENTS

To give any, replace the link with a copy of the file, and add them to the line
that loads _muster.so_. They hold from the next step on. A mistake fails only
the steps that use Muster.

*serve=pmix*
	Serve the steps that ask for Slurm's PMIx plugin, by *--mpi=pmix*,
	*--mpi=pmix_v4* and the like, SLURM_MPI_TYPE or MpiDefault, so that job
	scripts need no change. Slurm's plugin then does not run, and need not
	exist. A user gets it back with *--muster=off*.

*ports=*_low_*-*_high_
	The TCP ports to listen on. The default is SrunPortRange, or else any.

*tmpdir=*_directory_
	Where each node keeps a step's files. It should be local, with mode 1777.
	The default is the step's TMPDIR, or else _/tmp_.

*timeout=*_seconds_
	How long to wait for a node that cannot be reached. The default is 60.

*rankmem=*_MiB_
	What a node's PMIx clients may together spend on knowing where every rank of
	their step is, at 2 KiB for each pair of a local rank and any rank. The
	default is 2048. In larger steps they are told only of their own node's; see
	_namespace.md_. The value on srun's machine counts.

*topology=*_file_
	An hwloc XML file to use in place of discovery; *%n* is the node's name.
	A file of another machine is for trials: bindings are then worked out and
	reported but not applied, and each step that asks for one says so.

*forward=*_globs_, *exclude=*_globs_
	Variables that reach the tasks whatever *--export* says, and exceptions, with
	commas between. *forward=* replaces the default, which is the variables of
	Omni-Path's libraries.

# CHECK

*muster doctor* checks the line in plugstack.conf, that the plugins fit this
Slurm, the helpers, that their OpenPMIx starts with its port closed and packs a
known format, the kernel, the ports, the node's
topology and the temporary directory. It prints a remedy under each fault, and
exits with 0 if there is none and with 1 otherwise. Any user may run it, and it
changes nothing.

Inside an allocation it repeats the checks on every node, and then has a PMIx
client on each exchange data through Muster. Outside one, the machine that it
runs on stands in for the nodes.

# FIREWALL

Every node must reach the ports of *ports=* on the other nodes and on the
machines that run srun. Where the nodes are open to each other and SrunPortRange
is open on the login nodes, the default needs no new rule.

A step takes one port on srun's machine and two on each of its nodes, one of
them on loopback. So leave room in the range for three for each step that may
run on a machine at once, beside the four or more that each srun takes from
SrunPortRange. The MPI library has ports of its own.

# CONTAINERS

List _muster.so_ before a plugin that moves tasks into a container, such as
pyxis, so that Muster's server starts outside. Included files are read in the
order of their names. A runtime that is the task's command, such as Apptainer,
needs no setting in Slurm.

The container must share the node's network, and keep the task's environment
and, for MPICH, its open descriptors. Inside it the user may be root, or have
any other id that maps to their own. The container may have its own _/tmp_, and needs
no file of Muster's.

The tests use bubblewrap and job_container/tmpfs. Pyxis and Apptainer are
untested.

# UPGRADE

Slurm loads _mpi_muster.so_ only if it was built for that very release, and
_muster.so_ only within a series such as 24.11. Where it cannot load
_muster.so_, slurmd does not start, srun and sbatch fail, and a batch job can
drain its node.

So before each upgrade of Slurm, build Muster on a machine that has the new
release. Install the two in one command, and then restart slurmd. Given Slurm
alone, the package manager holds it back or offers to remove Muster. A later series
of OpenPMIx, up to 6, needs no new build.

A step whose machines have different releases of Muster, or different series of
OpenPMIx, fails with a line that names them. So drain the nodes of a rolling
upgrade, or keep each job to one side of it.

# SLURM'S PRIVATE SYMBOLS

Slurm has no public way for a plugin to read or set srun's options, or to learn
a job's cores. Muster uses these symbols, which srun and its libraries export
from 22.05 to 26.05 but declare in no installed header:

srun's options
	*opt*, *sropt*, *opt_list*, *slurm_option_get*, *slurm_option_isset*,
	*slurm_option_set_by_cli*, *slurm_option_reset*, *slurm_process_option*,
	*slurm_option_table_create*, *slurm_verify_cpu_bind*

srun's own work
	*allocate_nodes*, *cleanup_allocation*; up to 23.02 *mpi_fini* and
	*mpi_g_client_init*; *srun_sig_eventfd* where it exists

The job's cores
	*get_job_resources_cnt*, *copy_job_resources_node*, *slurm_bit_set_count*,
	*slurm_bit_fmt_full*, *slurm_bit_free*

Configuration and memory
	*slurm_conf*, *slurm_conf_get_hostname*, *slurm_conf_get_nodeaddr*,
	*slurm_get_extra_conf_path*, *slurm_xstrdup*, *slurm_xfree*

It also relies on three facts of their layout: *opt* points to *sropt*, the
command's count comes just before its vector, and the type of *--cpu-bind* just
after its text. The plugin checks what it needs when it first needs it. On a
Slurm that fails the check, Muster's steps are refused with a line that names
what is missing, and other steps run as before.

A placed step makes two requests to slurmctld about its own job, and none about
the cluster's nodes, so PrivateData does not matter.

# ROLL BACK

Take *MpiDefault=muster* out of slurm.conf, if it is there. Then remove the link
or its copy, on the nodes last:

```
rm /etc/slurm/plugstack.conf.d/muster.conf
```

A configless site takes the line out of the controller's _plugstack.conf_, and
runs *scontrol reconfigure*.

Running steps carry on. New ones run without Muster: *--mpi=pmix* is Slurm's own
again, and *--mpi=muster* and Muster's options are refused. A job that was
submitted with such options loses them in silence, so let those jobs end first.

Once Muster's steps have ended, take its own directory out of PluginDir, if it
is there, and remove the package. That deletes a forgotten link and comments out
the line in a copy, but changes neither _plugstack.conf_ nor slurm.conf.

# FILES

_/run/muster/_
	The node's topology, which is recorded when slurmd starts.

_TMPDIR/muster.JOB.STEP.\*_
	A step's private directory on a node. It goes when the step ends.

# SEE ALSO

*muster*(1), *spank*(8), *slurm.conf*(5), and in the directory
_share/doc/muster_ of the installation:

_trust.md_
	What runs as root, and who gets in.

_failures.md_
	Messages about the network, and what is removed after a crash.

_fabric.md_
	The topology's record, devices, job keys and forwarded variables.

_architecture.md_
	The parts, and the path of one step.
