sources = files(
  'codec.cpp',
  'frame.cpp',
  'join.cpp',
  'launch_message.cpp',
  'messages.cpp',
)
uses = [lib['step']]
