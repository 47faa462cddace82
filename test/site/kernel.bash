# Debian's kernel, unpacked and not installed, and an initrd that shows the guest this machine's files.
# shellcheck disable=SC2154 # `guest` sets $here.

prepare_kernel() ( # DIRECTORY
    cd "$1" || exit
    ! cmp -s "$here/init" init || exit 0
    say "unpacking a kernel for the guest in $1"
    rm -rf ./*
    mkdir -p build/initrd/{proc,host,changes,root}
    cd build || exit
    quietly apt-get update
    quietly apt-get download -o APT::Sandbox::User=root busybox-static \
        "$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')"
    for package in *.deb; do dpkg-deb --extract "$package" tree; done

    # An emulated CPU would take seconds to decompress it.
    image=$(echo tree/boot/vmlinuz-*)
    start=$(LC_ALL=C grep -aboP '\xfd7zXZ\x00' "$image" | awk -F: 'NR == 1 { print $1 }') || true
    xz -d --single-stream < <(tail -c "+$((start + 1))" "$image") > ../kernel 2> /dev/null || cp "$image" ../kernel

    release=${image#*vmlinuz-}
    mkdir -p "initrd/lib/modules/$release"
    find tree -regextype egrep -regex '.*/(virtio[^/]*|9p[^/]*|netfs|fscache|overlay|cpuid|dummy|[a-z]*_diag)\.ko.*' \
        -exec cp -t "initrd/lib/modules/$release" {} +
    find initrd -name '*.xz' -exec unxz {} +
    find tree -path '*/bin/busybox' -exec cp {} initrd \;
    initrd/busybox depmod -b initrd "$release"
    install "$here/init" initrd
    (cd initrd && find . | ./busybox cpio -o -H newc 2> /dev/null) > ../initrd
    cd .. && rm -r build
    cp "$here/init" init # Last, since it marks the directory as complete.
)
