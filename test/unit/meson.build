configure_file(output: 'test_config.hpp', configuration: {
  'ADAPTER_TEMPLATE': '"@0@"'.format(meson.project_source_root() / 'test/adapter.xml'),
})

unit_sources = files(
  '../sim/collectives_sim.cpp',
  'cleanup_list_test.cpp',
  'collectives_test.cpp',
  'defaults_test.cpp',
  'fabric_test.cpp',
  'failure_test.cpp',
  'formats_test.cpp',
  'hostlist_test.cpp',
  'hosts_test.cpp',
  'link_test.cpp',
  'machines.cpp',
  'main.cpp',
  'mapping_test.cpp',
  'planning.cpp',
  'pmi_test.cpp',
  'programs_test.cpp',
  'rank_map_test.cpp',
  'slurm_step_test.cpp',
  'task_variables_test.cpp',
  'topology_test.cpp',
  'value_store_test.cpp',
  'wire_test.cpp',
)

unit_tests = executable('unit-tests', unit_sources,
  dependencies: [coordinator, pmix_formats, dependency('cpputest')])
test('unit', unit_tests, timeout: 300)
