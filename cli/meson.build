cxx.has_header('CLI/CLI.hpp', required: true)
cxx.has_header('nlohmann/json.hpp', required: true)

# CLI11 and nlohmann-json are slow to optimise, and their speed does not matter.
unoptimised = static_library('unoptimised', 'inventory/inventory_json.cpp', 'main.cpp',
  dependencies: lib['hardware'], cpp_args: ['-O0', '-U_FORTIFY_SOURCE'])

cli_sources = files(
  'doctor/doctor_command.cpp',
  'doctor/files.cpp',
  'doctor/job_checks.cpp',
  'doctor/machine.cpp',
  'doctor/plugstack.cpp',
  'inventory/inventory_command.cpp',
  'inventory/inventory_text.cpp',
  'plan_command.cpp',
  'topo_command.cpp',
)

executable('muster', cli_sources, link_whole: unoptimised, dependencies: [job_record, planner],
  install: true, install_rpath: slurm_rpath)
