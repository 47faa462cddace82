subdir('unit')
subdir('bench/large')
