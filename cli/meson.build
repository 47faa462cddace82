cxx.has_header('CLI/CLI.hpp', required: true)
cxx.has_header('nlohmann/json.hpp', required: true)

# CLI11 and nlohmann-json are slow to optimise, and their speed does not matter.
unoptimised = static_library('muster-unoptimised', 'inventory_json.cpp', 'main.cpp',
  dependencies: libmuster, cpp_args: ['-O0', '-U_FORTIFY_SOURCE'])

# Both ends of the probe step.
probe = declare_dependency(dependencies: libmuster, link_with: static_library('muster-probe-step',
  'probe.cpp', 'probe_protocol.cpp', 'probe_step.cpp', dependencies: libmuster))

# What muster-place and `muster plan` know of the job.
job = declare_dependency(dependencies: [probe, libslurm], link_with: static_library('muster-job',
  'place/claims.cpp', 'place/hardware.cpp', 'place/job.cpp', 'slurm.cpp', dependencies: [libmuster, slurm_headers]))

cli_sources = files(
  'doctor/allocation.cpp',
  'doctor/command.cpp',
  'doctor/files.cpp',
  'doctor/machine.cpp',
  'doctor/plugstack.cpp',
  'inventory.cpp',
  'inventory_text.cpp',
  'plan.cpp',
  'topo.cpp',
)

executable('muster', cli_sources, link_whole: unoptimised, dependencies: job,
  install: true, install_rpath: slurm_rpath)
executable('muster-place', 'place/launch.cpp', 'place/main.cpp', dependencies: job,
  install: true, install_dir: helperdir, install_rpath: slurm_rpath)
executable('muster-exec', 'place/exec.cpp', dependencies: libmuster, install: true, install_dir: helperdir)
executable('muster-probe', 'probe_main.cpp', dependencies: probe, install: true, install_dir: helperdir)
executable('muster-record-topology', 'record_topology.cpp', dependencies: libmuster,
  install: true, install_dir: helperdir)
