coordinator_sources = files(
  'connected_steps.cpp',
  'console.cpp',
  'fabric_check.cpp',
  'init_watchdog.cpp',
  'map_display.cpp',
  'names.cpp',
  'node_ranks.cpp',
  'shim_server.cpp',
  'spawner.cpp',
  'srun_server.cpp',
  'step.cpp',
  'stream_writer.cpp',
  'universe.cpp',
  'wait_graph.cpp',
)
coordinator = declare_dependency(
  link_with: static_library('coordinator', coordinator_sources, dependencies: lib['net']),
  dependencies: [lib['net'], dependency('threads')])

executable('muster-coordinator', 'main.cpp', dependencies: coordinator, install: true, install_dir: helperdir)
