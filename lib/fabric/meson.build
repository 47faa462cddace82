lib_sources += files(
  'devices.cpp',
  'forwarding.cpp',
  'key_drawing.cpp',
  'key_forms.cpp',
)
