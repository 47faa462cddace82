lib_sources += files(
  'rank_map.cpp',
  'rank_set.cpp',
)
