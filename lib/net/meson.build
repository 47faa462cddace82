sources = files(
  'dialer.cpp',
  'frame_signer.cpp',
  'handshake.cpp',
  'link.cpp',
  'listener.cpp',
  'loop.cpp',
  'send_queue.cpp',
)
uses = [lib['protocol'], libevent]
