unit_sources = files(
  'hostlist_test.cpp',
  'main.cpp',
  'rank_map_test.cpp',
)

unit_tests = executable('unit-tests', unit_sources, dependencies: [libmuster, dependency('cpputest')])
test('unit', unit_tests, timeout: 300)
