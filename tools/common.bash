# What ./demo, test/run, test/bench/run and .ci/run share: getting packages, building, and becoming root.

top=$(readlink -f "${BASH_SOURCE[0]%/*}/..")
# Environments from conda-forge. They cannot be moved, and the cluster's users must be able to read them.
export MUSTER_CONDA=${MUSTER_CONDA:-/var/cache/muster-test}
umask 022

say() { echo "${0#"$top"/}: $*" >&2; }

die() {
    say "$@"
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo > /dev/null || die "needs root or sudo, to install packages and to make namespaces"
        sudo --preserve-env env PATH="$PATH" "$@"
    fi
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || die "$* failed:"$'\n'"$output"
}

installed_packages() {
    dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
}

packages_of() { # GROUP...
    local group rename=
    # SchedMD's own packages conflict with Debian's.
    ! grep -qx slurm-smd < <(installed_packages) || rename='s/^libslurm-dev$/slurm-smd-dev/; /^slurm-wlm-basic-plugins$/d'
    for group; do sed -n "s/^$group  *//p" "$top/tools/packages.txt"; done | xargs -n 1 | sed "$rename"
}

install_packages() { # GROUP...
    command -v dpkg-query > /dev/null || return 0 # Elsewhere than on Debian, the build says what it lacks.
    local missing inert tool
    mapfile -t missing < <(packages_of "$@" | grep -vxFf <(installed_packages))
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    # The machine's own munged, slurmctld and slurmd must be neither started nor enabled.
    inert=$(mktemp -d)
    for tool in invoke-rc.d update-rc.d deb-systemd-invoke deb-systemd-helper; do
        ln -s /bin/true "$inert/$tool"
    done
    quietly as_root apt-get update
    quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        --no-remove -o DPkg::Path="$inert:/usr/sbin:/usr/bin:/sbin:/bin" "${missing[@]}"
    rm -r "$inert"
}

# Does nothing without micromamba; whatever needs the environment is then skipped.
install_conda() { # NAME PACKAGE...
    [[ ! -e $MUSTER_CONDA/$1/complete ]] && command -v micromamba > /dev/null || return 0
    say "installing ${*:2} from conda-forge in $MUSTER_CONDA/$1"
    quietly as_root micromamba create --yes --prefix "$MUSTER_CONDA/$1" --channel conda-forge "${@:2}"
    as_root touch "$MUSTER_CONDA/$1/complete"
}

install_conda_mpis() {
    install_conda openmpi5 openmpi=5
    install_conda mpich5 mpich=5
    install_conda pmix6 libpmix=6
    # This build has OpenPMIx 3 inside one of its components, which can stand in for that library.
    install_conda openmpi414 openmpi=4.1.4=ha1ae619_102
    local lib=$MUSTER_CONDA/openmpi414/lib
    [[ ! -d $lib || -e $lib/pmix3/libpmix.so.2 ]] ||
        as_root install -D "$lib/openmpi/mca_pmix_pmix3x.so" "$lib/pmix3/libpmix.so.2"
}

# A directory that is already set up keeps its other options.
configure() { # DIRECTORY MESON_OPTION...
    if [[ -e $1/build.ninja ]]; then
        quietly ninja -C "$1" build.ninja
        quietly meson configure "$@"
    else
        quietly meson setup "$1" "$top" "${@:2}"
    fi
}

compile() { # DIRECTORY [TARGET]...
    say "building in ${1#"$top"/}"
    local ninja=(ninja -C "$1" -j "$(nproc)" "${@:2}")
    # The first build takes minutes. On a terminal, Ninja shows its progress in one line.
    if [[ -t 2 ]]; then "${ninja[@]}" >&2; else quietly "${ninja[@]}"; fi
}

# Builds, and installs under DIRECTORY/stage.
build() { # DIRECTORY MESON_OPTION...
    configure "$@"
    compile "$1"
    rm -rf "$1/stage"
    quietly meson install -C "$1" --no-rebuild --destdir stage
}

# The paths are relative, because make cannot bear a space in one.
build_programs() { # DIRECTORY [PROGRAM]...
    local sources=$top/test/cluster/programs
    quietly make -C "$sources" -j "$(nproc)" OUT="$(realpath -m --relative-to="$sources" "$1")" "${@:2}"
}

# The cluster has no fabric and more ranks than cores. These hold for every launcher; Muster sets none of them.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^ofi,uct,openib OMPI_MCA_osc=^ucx OMPI_MCA_mpi_yield_when_idle=1
# These would point into the machine's own Slurm, or at a directory that the cluster's hosts do not have.
[[ -z ${SLURM_JOB_ID-} ]] || unset "${!SLURM_@}"
unset TMPDIR XDG_RUNTIME_DIR
