configure_file(output: 'build_config.hpp', configuration: {
  'MUSTER_VERSION': '"@0@"'.format(meson.project_version()),
  'MUSTER_BINDIR': '"@0@"'.format(bindir),
  'MUSTER_HELPERDIR': '"@0@"'.format(helperdir),
  'MUSTER_PLUGINDIR': '"@0@"'.format(plugindir),
})

lib_sources = []
foreach part : ['base', 'fabric', 'hosts', 'layout', 'topology', 'wire']
  subdir(part)
endforeach

# Static, so that each program carries only what it calls and links only the libraries that this needs.
lib_includes = include_directories('.', '../include')
lib_dependencies = [fmt, hwloc, sodium]
libmuster = declare_dependency(
  link_with: static_library('muster', lib_sources, include_directories: lib_includes,
                            dependencies: lib_dependencies),
  include_directories: lib_includes,
  dependencies: lib_dependencies,
  link_args: lean_link_args)
