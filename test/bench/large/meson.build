scale_step = files('simulated_step.cpp')
executable('scale-links', 'links.cpp', scale_step, dependencies: shim, build_by_default: false)
executable('scale-shim', 'shim.cpp', scale_step, dependencies: lib['protocol'], build_by_default: false)
