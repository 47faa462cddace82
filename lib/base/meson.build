lib_sources += files(
  'descriptor.cpp',
  'environment.cpp',
  'fmt.cpp',
  'installation.cpp',
  'process.cpp',
  'site.cpp',
  'text.cpp',
)
