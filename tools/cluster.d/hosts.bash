# Part of tools/cluster: what makes a set of namespaces into a host. Host 0 is the head.
# shellcheck disable=SC2086,SC2154,SC2164 # tools/cluster sets -e, the options, and $root, which is one word.

# The head's interfaces are the bridges that the nodes plug into. Without a fixed address a bridge takes a
# new one as ports join, and stale ARP entries then stall the first launches.
make_switches() {
    local network
    for network in "${networks[@]}"; do
        ip link add "eth$network" address "02:00:00:00:00:0$network" type bridge mcast_snooping 0
    done
}

plug_in() { # HOST
    local network
    for network in "${networks[@]}"; do
        ip link add "eth$network" type veth peer name "n$1-eth$network" netns 1
        nsenter --target 1 --net ip link set "n$1-eth$network" addrgenmode none master "eth$network" up
    done
}

configure_interfaces() { # HOST
    local network suffix=/16
    [[ -z $ipv6 ]] || suffix="/64 nodad"
    {
        echo "link set lo up"
        for network in "${networks[@]}"; do
            echo "link set eth$network addrgenmode none"
            echo "address add $(address "$1" "$network")$suffix dev eth$network"
            echo "link set eth$network up"
        done
    } | ip -batch -
}

# Takes hold of the shared paths while they are still in sight, under a layer that receives any changes.
capture_shares() {
    local i layers
    for i in "${!shares[@]}"; do
        layers=$root/shares/$i
        mkdir -p "$layers"
        if [[ -d ${shares[i]} ]]; then
            install -d -m 1777 "$layers"/{lower,upper,work,view}
            mount --bind "${shares[i]}" "$layers/lower"
            mount -t overlay -o "lowerdir=$layers/lower,upperdir=$layers/upper,workdir=$layers/work" \
                overlay "$layers/view"
        else
            install "${shares[i]}" "$layers/view"
        fi
    done
}

show_shares() {
    local i path parent
    for i in "${!shares[@]}"; do
        path=${shares[i]} parent=${shares[i]%/*}
        # A directory that the users may not enter, such as /root, is covered by an empty one.
        while [[ $parent ]]; do
            [[ ! -d $parent || $(stat -Lc %A "$parent") == *[xt] ]] || mount -t tmpfs -o mode=755 way "$parent"
            parent=${parent%/*}
        done
        if [[ -d $root/shares/$i/view ]]; then
            mkdir -p "$path"
        elif [[ ! -e $path ]]; then
            install -D /dev/null "$path"
        fi
        mount --bind "$root/shares/$i/view" "$path"
    done
}

start_host() { # HOST
    local name
    name=$(node_name "$1")
    host_name "$1" > /proc/sys/kernel/hostname
    configure_interfaces "$1"
    mount -t tmpfs tmp /tmp
    mount -t tmpfs shm /dev/shm
    mount -t sysfs sys /sys
    show_shares
    # One munged for all would take a credential's second reader for a replay.
    mkdir /run/munge
    munged --force --key-file $root/etc/munge.key --log-file /run/munge/log --seed-file /run/munge/seed
    echo $$ > "$root/hosts/$name"
}

# Ends as an idle process that holds the node's namespaces, so that a node survives its slurmd.
run_node() { # HOST
    trap 'touch $root/failed' EXIT
    cd $root
    mount -t tmpfs -o mode=755 run /run
    mount --no-canonicalize --mkdir --rbind . $root
    cd /
    plug_in "$1"
    start_host "$1"
    [[ -z $cgroups ]] || mount_cgroups "$1"
    mkdir "$root/spool/n$1"
    ${cgroups:+unshare --cgroup} slurmd -N "n$1"
    exec -a "node-n$1" sleep infinity
}

# The cgroup that this process is in, as a directory of the machine's.
own_cgroup() { echo "/sys/fs/cgroup/$1$(sed -n "s/^[0-9]*:$1://p" /proc/self/cgroup)"; }

enter_cgroup() { # DIRECTORY
    local file
    mkdir "$1"
    for file in "$1"/cpuset.{cpu,mem}[s]; do cat "$1/../${file##*/}" > "$file"; done
    echo $$ > "$1/cgroup.procs"
}

enter_cgroups() {
    local controller
    for controller in "${controllers[@]}"; do
        [[ -e /sys/fs/cgroup/$controller/tasks ]] || die "--cgroups needs the v1 controller $controller"
        enter_cgroup "$(own_cgroup "$controller")/muster-cluster-$$"
    done
}

remove_cgroups() {
    local controller directory
    for controller in "${controllers[@]}"; do
        directory=$(own_cgroup "$controller")
        [[ $directory == */muster-cluster-$$ ]] || continue
        echo $$ > "$directory/../cgroup.procs"
        find "$directory" -depth -type d -exec rmdir {} +
    done
}

# Each node sees a subtree as the whole, so that the same job on two nodes has two cgroups.
mount_cgroups() { # HOST
    local controller
    mount -t tmpfs -o mode=755 cgroup /sys/fs/cgroup
    for controller in "${controllers[@]}"; do
        mount --mkdir -t cgroup -o "$controller" cgroup "/sys/fs/cgroup/$controller"
        enter_cgroup "$(own_cgroup "$controller")/n$1"
        umount "/sys/fs/cgroup/$controller"
        unshare --cgroup mount -t cgroup -o "$controller" cgroup "/sys/fs/cgroup/$controller"
    done
}
