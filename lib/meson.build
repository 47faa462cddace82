# Each part's meson.build lists its `sources`, and what it `uses`. The parts are static, so that a program
# carries only what it calls.
lib = {}
foreach part : ['base', 'step', 'protocol', 'net', 'hardware', 'request', 'placement']
  subdir(part)
  # include/ itself is on no search path. Each part has a directory that leads to its own headers alone, so
  # that a target which does not depend on the part cannot include them.
  headers = meson.current_build_dir() / part / 'include' / 'muster'
  run_command('mkdir', '-p', headers, check: true)
  run_command('ln', '-sfn', meson.project_source_root() / 'include' / 'muster' / part, headers / part,
              check: true)
  contract = declare_dependency(compile_args: '-Ilib' / part / 'include', dependencies: uses)
  lib += {part: declare_dependency(
    link_with: static_library(part, sources, dependencies: contract, include_directories: part,
                              implicit_include_directories: false),
    dependencies: contract,
    link_args: lean_link_args)}
endforeach
