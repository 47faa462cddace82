sources = files(
  'fabric_key.cpp',
  'hostlist.cpp',
  'key_drawing.cpp',
  'plan.cpp',
  'rank_map.cpp',
  'rank_set.cpp',
  'rank_table.cpp',
  'task_variables.cpp',
)
uses = [lib['base'], sodium]
