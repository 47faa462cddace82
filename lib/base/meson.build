configure_file(output: 'build_config.hpp', configuration: {
  'MUSTER_VERSION': '"@0@"'.format(meson.project_version()),
  'MUSTER_BINDIR': '"@0@"'.format(bindir),
  'MUSTER_HELPERDIR': '"@0@"'.format(helperdir),
  'MUSTER_PLUGINDIR': '"@0@"'.format(plugindir),
})

sources = files(
  'descriptor.cpp',
  'environment.cpp',
  'format.cpp',
  'installation.cpp',
  'process.cpp',
  'site.cpp',
  'tcp.cpp',
  'text.cpp',
  'unix_socket.cpp',
)
uses = [fmt]
