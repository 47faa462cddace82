lib_sources += files(
  'multi_prog.cpp',
  'rank_map.cpp',
  'rank_set.cpp',
)
