# The plugstack line is installed switched off; a site enables it by linking this file into plugstack.conf.d.
datadir = get_option('prefix') / get_option('datadir')
configure_file(input: 'muster.conf.in', output: 'muster.conf', install_dir: datadir / 'muster',
               configuration: {'plugindir': plugindir, 'datadir': datadir})

install_data('completion.bash', rename: 'muster', install_dir: datadir / 'bash-completion' / 'completions')
