#include <muster/step/fabric_key.hpp>

#include <sodium/randombytes.h>

namespace muster {
namespace {

std::uint64_t nonzero_word() {
    return std::uint64_t{randombytes_uniform(UINT32_MAX)} + 1;
}

std::uint64_t half() {
    return nonzero_word() << 32 | nonzero_word();
}

} // namespace

FabricKey draw_fabric_key() {
    return {half(), half()};
}

} // namespace muster
