lib_sources += files(
  'compare.cpp',
  'cpu_set.cpp',
  'describe.cpp',
  'loading.cpp',
  'topology.cpp',
  'tree_text.cpp',
  'xml_file.cpp',
)
