scale_step = files('step.cpp')
executable('scale-links', 'links.cpp', scale_step, dependencies: peers, build_by_default: false)
executable('scale-shim', 'shim.cpp', scale_step, dependencies: libmuster, build_by_default: false)
