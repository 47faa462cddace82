lib_sources += files(
  'hostlist.cpp',
)
