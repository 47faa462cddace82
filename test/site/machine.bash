# The guest's hardware.

bytes() { printf %b "$(printf '\\x%02x' "$@")"; }

# Linux numbers CPUs in the order of ACPI's MADT, and QEMU's own has a core's threads side by side.
interleaved_madt() {
    local cpu id irq
    bytes 0 0 0xe0 0xfe 1 0 0 0
    for cpu in {0..15}; do
        id=$((8 * (cpu % 2) + 2 * (cpu % 8 / 2) + cpu / 8))
        bytes 0 8 "$id" "$id" 1 0 0 0
    done
    bytes 1 12 0 0 0 0 0xc0 0xfe 0 0 0 0 # The I/O APIC.
    bytes 2 10 0 0 2 0 0 0 0 0           # The timer, on its pin 2.
    for irq in 5 9 10 11; do bytes 2 10 0 "$irq" "$irq" 0 0 0 13 0; done
}

start_machine() { # KERNEL_DIRECTORY
    local package gpu devices=()
    # Without randomised addresses, QEMU reuses its translations. The rest saves time too.
    local arguments=("site=$SITE" console=ttyS0 quiet panic=-1 acpi_apic_instance=2 norandmaps mitigations=off
        tsc=reliable no_timer_check nowatchdog cryptomgr.notests pcie_ports=compat apparmor=0 selinux=0 audit=0
        init_on_alloc=0 numa_balancing=disable)
    for package in 0 1; do
        devices+=(-object "memory-backend-ram,id=ram$package,size=3G" -numa "node,nodeid=$package,memdev=ram$package"
            -numa "cpu,node-id=$package,socket-id=$package"
            -device "pxb-pcie,id=package$package,bus=pcie.0,bus_nr=$((0x40 + 0x80 * package)),numa_node=$package")
    done
    for gpu in 0 1 2 3; do
        devices+=(-device "pcie-root-port,id=slot$gpu,bus=package$((gpu / 2)),chassis=$gpu"
            -device "bochs-display,bus=slot$gpu,romfile=")
    done
    interleaved_madt > "$SITE/madt"
    mkfifo -m 600 "$SITE"/port.{in,out}
    # One thread runs all CPUs: with a thread for each, QEMU 7.2 can crash while this guest boots.
    setsid qemu-system-x86_64 -accel tcg,thread=single -nodefaults -no-reboot -display none -nic none -serial stdio \
        -machine q35,sata=off,smbus=off,i8042=off -cpu Nehalem -m 6G -smp 16,sockets=2,cores=4,threads=2 \
        -acpitable "sig=APIC,data=$SITE/madt" -device VGA,romfile= \
        -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
        -virtfs "local,path=$SITE,mount_tag=shared,security_model=passthrough" \
        -device virtio-serial-pci,max_ports=2 -chardev "pipe,id=port,path=$SITE/port" -device virtserialport,chardev=port \
        "${devices[@]}" -kernel "$1/kernel" -initrd "$1/initrd" -append "${arguments[*]}" \
        < /dev/null > "$SITE/log/boot.log" 2>&1 3>&- &
    echo $! > "$SITE/pid"
}
