lib_sources += files(
  'device_choice.cpp',
  'device_variables.cpp',
  'devices.cpp',
  'forwarding.cpp',
  'inventory.cpp',
  'key_drawing.cpp',
  'key_forms.cpp',
)
