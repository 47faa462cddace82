// libFuzzer's entry points, which all targets share.
#include "target.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/base/error.hpp>

#include <fcntl.h>

#include <cstdint>

using namespace muster;

/// If the last argument is a directory, it is the corpus, and gets the examples.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) { // NOLINT(*-identifier-naming)
    const Descriptor corpus(open((*arguments)[*count - 1], O_DIRECTORY));
    if (!corpus) return 0;
    for (int number = 0; const std::string& example : fuzz::examples()) {
        const std::string name = formatted("example-{}", number++);
        write_all(Descriptor(openat(corpus.get(), name.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644)).get(),
                  example);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) { // NOLINT(*-identifier-naming)
    try {
        fuzz::exercise({reinterpret_cast<const char*>(data), size});
    } catch (const Error&) {
        // A clear refusal is the right answer to most inputs.
    }
    return 0;
}
