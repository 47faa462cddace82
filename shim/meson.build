pmix = dependency('pmix', version: '>= 4.2', include_type: 'system')

configure_file(output: 'shim_config.hpp', configuration: {'MUSTER_MAPPED_RANKS': get_option('mapped_ranks')})

# What the shim and the coordinator have in common.
peers = declare_dependency(
  link_with: static_library('peers', files(
      'peers/collectives.cpp',
      'peers/dialer.cpp',
      'peers/handshake.cpp',
      'peers/link.cpp',
      'peers/listener.cpp',
      'peers/loop.cpp',
      'peers/mesh.cpp',
      'peers/messages.cpp',
      'peers/tcp.cpp',
      'peers/uplink.cpp',
    ), dependencies: [libmuster, libevent]),
  dependencies: [libmuster, libevent])

coordinator = declare_dependency(
  link_with: static_library('coordinator', files(
      'coordinator/console.cpp',
      'coordinator/fabric_census.cpp',
      'coordinator/names.cpp',
      'coordinator/node_ranks.cpp',
      'coordinator/roll_call.cpp',
      'coordinator/shim_desk.cpp',
      'coordinator/spawner.cpp',
      'coordinator/srun_desk.cpp',
      'coordinator/stalls.cpp',
      'coordinator/step.cpp',
      'coordinator/ties.cpp',
      'coordinator/universe.cpp',
    ), dependencies: peers),
  dependencies: peers)

node = declare_dependency(
  link_with: static_library('node', files(
      'node/binding.cpp',
      'node/directories.cpp',
      'node/exchange.cpp',
      'node/hardware.cpp',
      'node/node.cpp',
      'node/program.cpp',
      'node/roster.cpp',
      'node/situation.cpp',
      'node/spawn.cpp',
      'node/tasks.cpp',
      'node/will.cpp',
    ), dependencies: peers),
  dependencies: peers)

pmi = declare_dependency(
  link_with: static_library('pmi', files(
      'pmi/arguments.cpp',
      'pmi/client.cpp',
      'pmi/commands.cpp',
      'pmi/front_end.cpp',
      'pmi/mapping.cpp',
      'pmi/mpich.cpp',
      'pmi/node_attributes.cpp',
      'pmi/values.cpp',
      'pmi/wire.cpp',
    ), dependencies: node),
  dependencies: node)

pmix_sources = files(
  'pmix/abort.cpp',
  'pmix/buffer.cpp',
  'pmix/cleanup_request.cpp',
  'pmix/clients.cpp',
  'pmix/completion.cpp',
  'pmix/connect.cpp',
  'pmix/doorman.cpp',
  'pmix/events.cpp',
  'pmix/fence.cpp',
  'pmix/front_end.cpp',
  'pmix/group.cpp',
  'pmix/group_dialect.cpp',
  'pmix/hardware_keys.cpp',
  'pmix/infos.cpp',
  'pmix/interposition.cpp',
  'pmix/introduction.cpp',
  'pmix/keys.cpp',
  'pmix/library.cpp',
  'pmix/log.cpp',
  'pmix/maps.cpp',
  'pmix/modex.cpp',
  'pmix/names.cpp',
  'pmix/namespaces.cpp',
  'pmix/naming.cpp',
  'pmix/query.cpp',
  'pmix/server.cpp',
  'pmix/shared_store.cpp',
  'pmix/socket_owner.cpp',
  'pmix/spawn.cpp',
)

executable('muster-coordinator', 'coordinator/main.cpp',
  dependencies: coordinator,
  install: true, install_dir: helperdir)

# The shim runs without the user's LD_LIBRARY_PATH, so that it never loads the OpenPMIx of the user's MPI.
executable('muster-shim', 'main.cpp', pmix_sources,
  dependencies: [pmi, pmix],
  install: true, install_dir: helperdir, install_rpath: pmix.get_variable('libdir'))

executable('muster-wire-up', 'pmix/wire_up_main.cpp',
  dependencies: [libmuster, pmix],
  install: true, install_dir: helperdir, install_rpath: pmix.get_variable('libdir'))
