unit_sources = files(
  'hostlist_test.cpp',
  'hosts_test.cpp',
  'fabric_test.cpp',
  'machines.cpp',
  'main.cpp',
  'mapping_test.cpp',
  'planning.cpp',
  'pmi_test.cpp',
  'programs_test.cpp',
  'rank_map_test.cpp',
  'srun_line_test.cpp',
  'topology_test.cpp',
)

unit_tests = executable('unit-tests', unit_sources, dependencies: [libmuster, pmi, dependency('cpputest')])
test('unit', unit_tests, timeout: 300)
