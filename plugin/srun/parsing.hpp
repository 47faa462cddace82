#pragma once

#include "options.hpp"

// What the plugin must do while srun reads its options, because srun would exit, warn or cut them short
// before the next hook.
namespace muster::plugin {

/// What srun has from its site, its job or its parent step before it reads any option.
struct Origin {
    bool serve_pmix = false;
    Options inherited;
    bool is_spawned = false;
};

/// Registers Muster's options. `origin` must stay until the last component has been read.
void follow_parsing(spank_t spank, const Origin& origin);

/// After each component: undoes what was only for srun's parser. Throws Error on a Slurm that lacks what it
/// needs.
void finish_parsing();

/// Whether srun has been let go on without a command, since --app or a spawn will have the programs.
bool lacks_command();
bool is_heterogeneous();

} // namespace muster::plugin
