pmix = dependency('pmix', version: '>= 4.2', include_type: 'system')

# All of the shim that does not see OpenPMIx.
shim_sources = files(
  'exchange/collective_tree.cpp',
  'exchange/collectives.cpp',
  'exchange/coordinator_link.cpp',
  'exchange/exchange.cpp',
  'exchange/known_steps.cpp',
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

# What needs only OpenPMIx's headers, and so can be tested without a server.
pmix_format_sources = files(
  'pmix/relay/client_handshake.cpp',
  'pmix/relay/entries.cpp',
  'pmix/relay/job_keys.cpp',
  'pmix/relay/message.cpp',
  'pmix/relay/request.cpp',
  'pmix/relay/socket_owner.cpp',
  'pmix/relay/translation.cpp',
  'pmix/relay/wire.cpp',
  'pmix/relay/wire_types.cpp',
  'pmix/requests/records.cpp',
  'pmix/requests/value_store.cpp',
)
pmix_headers = pmix.partial_dependency(compile_args: true)
pmix_formats = declare_dependency(
  link_with: static_library('shim-pmix-formats', pmix_format_sources, dependencies: [shim, pmix_headers]),
  dependencies: [shim, pmix_headers])

pmix_sources = files(
  'pmix/buffer.cpp',
  'pmix/infos.cpp',
  'pmix/keys/advance_keys.cpp',
  'pmix/keys/hardware_keys.cpp',
  'pmix/keys/step_keys.cpp',
  'pmix/library.cpp',
  'pmix/naming.cpp',
  'pmix/pmix_service.cpp',
  'pmix/relay/client.cpp',
  'pmix/relay/client_acceptor.cpp',
  'pmix/relay/library_socket.cpp',
  'pmix/relay/message_socket.cpp',
  'pmix/relay/reply.cpp',
  'pmix/relay/shared_store.cpp',
  'pmix/relay/store_files.cpp',
  'pmix/requests/cleanup.cpp',
  'pmix/requests/collective_calls.cpp',
  'pmix/requests/commit_waits.cpp',
  'pmix/requests/groups.cpp',
  'pmix/requests/plan_reads.cpp',
  'pmix/requests/value_reads.cpp',
  'pmix/self_test.cpp',
  'pmix/server.cpp',
  'pmix/upcalls/abort.cpp',
  'pmix/upcalls/completion.cpp',
  'pmix/upcalls/events.cpp',
  'pmix/upcalls/log.cpp',
  'pmix/upcalls/publish.cpp',
  'pmix/upcalls/query.cpp',
  'pmix/upcalls/spawn.cpp',
  'pmix/upcalls/upcalls.cpp',
)

# The shim runs without the user's LD_LIBRARY_PATH, so that it never loads the OpenPMIx of the user's MPI.
# The archive is linked whole, because OpenPMIx calls its listen().
executable('muster-shim', 'main.cpp',
  link_whole: static_library('shim-pmix', pmix_sources, dependencies: [pmix_formats, pmix]),
  dependencies: [pmix_formats.partial_dependency(links: true, link_args: true), shim, pmix.partial_dependency(link_args: true, links: true)],
  install: true, install_dir: helperdir, install_rpath: pmix.get_variable('libdir'))

executable('muster-wire-up', 'pmix/wire_up.cpp',
  dependencies: [lib['base'], pmix],
  install: true, install_dir: helperdir, install_rpath: pmix.get_variable('libdir'))
