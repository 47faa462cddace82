lib_sources += files(
  'codec.cpp',
)
