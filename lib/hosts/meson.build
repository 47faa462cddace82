lib_sources += files(
  'allocated_nodes.cpp',
  'cpu_list.cpp',
  'host_entry.cpp',
  'host_file.cpp',
  'hostlist.cpp',
  'node_finder.cpp',
  'rank_file.cpp',
  'selection.cpp',
  'words.cpp',
)
