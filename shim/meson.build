pmix = dependency('pmix', version: '>= 4.2', include_type: 'system')

configure_file(output: 'shim_config.hpp', configuration: {'MUSTER_MAPPED_RANKS': get_option('mapped_ranks')})

# All of the shim that does not see OpenPMIx.
shim_sources = files(
  'exchange/collectives.cpp',
  'exchange/coordinator_link.cpp',
  'exchange/exchange.cpp',
  'exchange/mesh.cpp',
  'node.cpp',
  'node_context.cpp',
  'pmi/arguments.cpp',
  'pmi/client.cpp',
  'pmi/commands.cpp',
  'pmi/mpich.cpp',
  'pmi/node_attributes.cpp',
  'pmi/pmi_message.cpp',
  'pmi/pmi_service.cpp',
  'pmi/process_mapping.cpp',
  'pmi/values.cpp',
  'spawn_request.cpp',
  'tasks/cleanup_list.cpp',
  'tasks/directories.cpp',
  'tasks/local_hardware.cpp',
  'tasks/program.cpp',
  'tasks/rank_states.cpp',
  'tasks/task_binding.cpp',
  'tasks/tasks.cpp',
)
shim_uses = [lib['net'], lib['placement']]
shim = declare_dependency(
  link_with: static_library('shim', shim_sources, dependencies: shim_uses),
  include_directories: '.',
  dependencies: shim_uses)

pmix_sources = files(
  'pmix/buffer.cpp',
  'pmix/infos.cpp',
  'pmix/keys/hardware_keys.cpp',
  'pmix/keys/keys.cpp',
  'pmix/keys/maps.cpp',
  'pmix/keys/namespaces.cpp',
  'pmix/library.cpp',
  'pmix/naming.cpp',
  'pmix/pmix_service.cpp',
  'pmix/relay/cleanup_request.cpp',
  'pmix/relay/client_acceptor.cpp',
  'pmix/relay/client_handshake.cpp',
  'pmix/relay/clients.cpp',
  'pmix/relay/group_dialect.cpp',
  'pmix/relay/interposition.cpp',
  'pmix/relay/socket_owner.cpp',
  'pmix/shared_store.cpp',
  'pmix/upcalls/abort.cpp',
  'pmix/upcalls/completion.cpp',
  'pmix/upcalls/connect.cpp',
  'pmix/upcalls/events.cpp',
  'pmix/upcalls/fence.cpp',
  'pmix/upcalls/group.cpp',
  'pmix/upcalls/log.cpp',
  'pmix/upcalls/modex.cpp',
  'pmix/upcalls/publish.cpp',
  'pmix/upcalls/query.cpp',
  'pmix/upcalls/spawn.cpp',
  'pmix/upcalls/upcalls.cpp',
)

# The shim runs without the user's LD_LIBRARY_PATH, so that it never loads the OpenPMIx of the user's MPI.
# The archive is linked whole, because only OpenPMIx calls the functions of libc that it replaces.
executable('muster-shim', 'main.cpp',
  link_whole: static_library('shim-pmix', pmix_sources, dependencies: [shim, pmix]),
  dependencies: [shim, pmix.partial_dependency(link_args: true, links: true)],
  install: true, install_dir: helperdir, install_rpath: pmix.get_variable('libdir'))

executable('muster-wire-up', 'pmix/wire_up.cpp',
  dependencies: [lib['base'], pmix],
  install: true, install_dir: helperdir, install_rpath: pmix.get_variable('libdir'))
