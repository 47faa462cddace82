planner_sources = files(
  'hardware_sources.cpp',
  'job.cpp',
  'probe.cpp',
  'probe_protocol.cpp',
  'probe_step.cpp',
  'slurm_queries.cpp',
)
planner_uses = [lib['placement'], lib['protocol'], libslurm]
planner = declare_dependency(
  link_with: static_library('planner', planner_sources, dependencies: planner_uses),
  dependencies: planner_uses)

executable('muster-place', 'main.cpp', 'placement_call.cpp', 'probe_task.cpp', dependencies: planner,
  install: true, install_dir: helperdir, install_rpath: slurm_rpath)
executable('muster-record-topology', 'record_topology.cpp', dependencies: lib['hardware'],
  install: true, install_dir: helperdir)
