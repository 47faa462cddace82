lib_sources += files(
  'codec.cpp',
  'frame.cpp',
  'packet.cpp',
  'plan.cpp',
)
