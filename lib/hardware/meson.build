sources = files(
  'compare.cpp',
  'cpu_set.cpp',
  'fabric.cpp',
  'inventory.cpp',
  'latencies.cpp',
  'loading.cpp',
  'node_topology.cpp',
  'objects.cpp',
  'sysfs.cpp',
  'topology.cpp',
  'tree_text.cpp',
  'xml_file.cpp',
)
uses = [lib['base'], hwloc, sodium]
