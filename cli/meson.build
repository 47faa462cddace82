cxx.has_header('CLI/CLI.hpp', required: true)

cli_sources = files(
  'topo.cpp',
)

# CLI11 takes a minute to optimise, for a parser that runs once.
cli_parser = static_library('muster-parser', 'main.cpp', dependencies: libmuster, cpp_args: ['-O0', '-U_FORTIFY_SOURCE'])
executable('muster', cli_sources, link_whole: cli_parser, dependencies: [libmuster, libslurm], install: true)
