# Made-up hardware for the cluster's nodes.

# FILE CORES [DEVICE:PACKAGE[:down]]...
# Writes a machine with two packages of CORES cores each, and these fabric devices. Each call gives new GUIDs.
write_machine() {
    local file=$1 cores=$2 device name package state type bus=0
    shift 2
    lstopo-no-graphics --force --input "package:2 [numa] core:$cores pu:1" --of xml "$file"
    for device; do
        IFS=: read -r name package state <<< "$device"
        [[ $name == hfi1_* ]] && type='0208 [8086:24f0]' || type='0207 [15b3:101b]'
        [[ $state ]] && state=1 || state=4
        bus=$((bus + 1)) devices_written=$((${devices_written:-0} + 1))
        sed -i "/type=\"Package\" os_index=\"$package\"/r /dev/stdin" "$file" << XML
<object type="PCIDev" pci_busid="0000:0$bus:00.0" pci_type="$type [0000:0000] 00" pci_link_speed="0">
  <object type="OSDev" name="$name" osdev_type="3">
    <info name="NodeGUID" value="0011:7501:0000:000$devices_written"/>
    <info name="SysImageGUID" value="0011:7501:0000:0000"/>
    <info name="Port1State" value="$state"/>
    <info name="Port1LID" value="0x1$devices_written"/>
  </object>
</object>
XML
    done
    chmod 644 "$file"
}

# Until the end of the test, node NAME has the machine in the file NAME.xml.
use_machines() { set_plugstack "topology=$WORK/%n.xml"; }
