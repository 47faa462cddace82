sources = files(
  'codec.cpp',
  'frame.cpp',
  'launch_message.cpp',
  'messages.cpp',
)
uses = [lib['step']]
