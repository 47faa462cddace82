#include "records.hpp"

#include "pmix/relay/wire.hpp"

namespace muster::shim::pmix {

void append_record(std::string& records, const Record& record) {
    Writer head;
    head.bare_number(PMIX_UINT8, number(record.kind));
    for (const std::uint32_t field : {number(record.owner.step), number(record.owner.rank), record.version})
        head.bare_number(PMIX_UINT32, field);
    records.append(head.bare_number(PMIX_SIZE, record.entries.size()).bytes()).append(record.entries);
}

Record take_record(std::string_view& records) {
    Reader in(records);
    const auto field = [&] { return static_cast<std::uint32_t>(in.bare_number(PMIX_UINT32)); };
    const Record record{Record::Kind(in.bare_number(PMIX_UINT8)),
                        {StepNumber{field()}, Rank{field()}},
                        field(),
                        in.bare_bytes()};
    records = in.rest();
    return record;
}

} // namespace muster::shim::pmix
