sources = files(
  'app_file.cpp',
  'app_words.cpp',
  'cpu_list.cpp',
  'host_entry.cpp',
  'host_file.cpp',
  'keywords.cpp',
  'multi_prog.cpp',
  'placement_texts.cpp',
  'policy.cpp',
  'policy_defaults.cpp',
  'rank_file.cpp',
  'reconcile.cpp',
  'request.cpp',
  'step_shape.cpp',
  'words.cpp',
)
uses = [lib['step']]
