project('muster', 'c', 'cpp',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'c_std=gnu17', 'warning_level=2', 'buildtype=release'])

cxx = meson.get_compiler('cpp')
add_project_arguments('-ffunction-sections', '-fdata-sections', '-fvisibility=hidden',
  '-Wno-missing-field-initializers', language: ['c', 'cpp'])

# GCC 12 sees an overlap in an optimised assignment to std::string (its bug 105329).
if cxx.get_id() == 'gcc' and cxx.version().version_compare('< 13') and get_option('optimization') in ['2', '3']
  add_project_arguments('-Wno-restrict', language: 'cpp')
endif

bindir = get_option('prefix') / get_option('bindir')
helperdir = get_option('prefix') / get_option('libexecdir') / 'muster'
plugindir = get_option('prefix') / (get_option('plugindir') == '' ? get_option('libdir') / 'muster'
                                                                  : get_option('plugindir'))

fmt = dependency('fmt', version: '>= 9').partial_dependency(compile_args: true, includes: true)
hwloc = dependency('hwloc', version: '>= 2.4', include_type: 'system')
libevent = dependency('libevent_core', version: '>= 2.1', include_type: 'system')
sodium = dependency('libsodium', include_type: 'system')
cxx.has_header('msgpack.hpp', required: true)
add_project_arguments('-DMSGPACK_NO_BOOST', language: 'cpp')

slurm_prefix = get_option('slurm')
slurm_headers = declare_dependency(
  compile_args: slurm_prefix == '' ? [] : ['-isystem', slurm_prefix / 'include'])
cxx.has_header('slurm/spank.h', dependencies: slurm_headers, required: true)
slurm_libdirs = slurm_prefix == '' ? [] : [slurm_prefix / 'lib', slurm_prefix / 'lib64']
slurm_rpath = ':'.join(slurm_libdirs)
libslurm = declare_dependency(dependencies: [slurm_headers, cxx.find_library('slurm', dirs: slurm_libdirs)])

# Loading the shared C++ runtime takes most of a millisecond, on every node of every step.
# The sanitizers need it shared, to intercept it.
lean_link_args = ['-Wl,--gc-sections']
if get_option('b_sanitize') == 'none'
  lean_link_args += ['-static-libstdc++', '-static-libgcc']
endif

subdir('lib')
subdir('plugin')
subdir('planner')
subdir('coordinator')
subdir('shim')
subdir('cli')
subdir('packaging')
if get_option('tests')
  subdir('test')
endif
