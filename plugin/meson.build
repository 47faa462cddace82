plugin_sources = files(
  'slurm/slurm_api.cpp',
  'slurm/srun_calls.cpp',
  'slurm/srun_options.cpp',
  'spank.cpp',
  'srun/coordinator_client.cpp',
  'srun/launch.cpp',
  'srun/options.cpp',
  'srun/own_job.cpp',
  'srun/parsing.cpp',
  'srun/selection.cpp',
  'srun/step_layout.cpp',
  'srun/step_placement.cpp',
  'stepd/hardware_helpers.cpp',
  'stepd/slurm_topology.cpp',
  'stepd/step_hooks.cpp',
  'stepd/task.cpp',
)

# `muster plan` has to see a job as srun does.
job_record = declare_dependency(
  link_with: static_library('job_record', 'slurm/job_record.cpp', dependencies: [lib['step'], slurm_headers]))

# Slurm's symbols come from the process that loads these. The selector finds muster.so by its soname.
# It is never unloaded, because it has the last word on srun's exit status.
# Both bind lazily whatever a distribution's flags say: the doctor loads them without SPANK's functions.
shared_module('muster', plugin_sources,
  name_prefix: '',
  dependencies: [job_record, lib['protocol'], lib['request'], slurm_headers],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
              '-Wl,-soname,muster.so', '-Wl,-z,nodelete', '-Wl,-z,lazy'],
  link_depends: 'exports.map',
  install: true, install_dir: plugindir)

shared_module('mpi_muster', 'mpi/selector.c',
  name_prefix: '',
  c_args: '-fvisibility=default',
  link_args: ['-Wl,-soname,mpi_muster.so', '-Wl,-z,lazy'],
  dependencies: [lib['base'].partial_dependency(compile_args: true), slurm_headers],
  install: true, install_dir: plugindir)
