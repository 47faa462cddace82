#include "policy_defaults.hpp"

namespace muster {
namespace {

using Mapping = Policy::Mapping;
using Ranking = Policy::Ranking;

} // namespace

void default_mapping(PolicyDraft& draft) {
    if (draft.mapping_chosen || draft.has_width) return;
    if (!draft.bind_chosen && !draft.binding.cpu_set.empty() && !draft.ordered) return;
    draft.binding.map = draft.bind_chosen ? draft.binding.bind : cpu_level(draft.binding);
    if (draft.binding.map != Level::node) draft.mapping = Mapping::object;
}

void default_ranking(PolicyDraft& draft) {
    if (!draft.ranking_chosen) {
        const bool has_objects = draft.mapping == Mapping::object || draft.mapping == Mapping::device;
        draft.ranking = draft.mapping == Mapping::node ? Ranking::node
                        : !has_objects                 ? Ranking::slot
                        : draft.span                   ? Ranking::span
                                                       : Ranking::fill;
    }
    if (draft.ranking == Ranking::fill) draft.binding.order = BindingPolicy::Order::fill;
    if (draft.ranking == Ranking::span) draft.binding.order = BindingPolicy::Order::span;
}

void default_binding(PolicyDraft& draft) {
    BindingPolicy& binding = draft.binding;
    const bool exact = draft.has_width || draft.ordered || draft.mapping == Mapping::rankfile;
    binding.required =
        !draft.if_supported && (exact || binding.bind != Level::node || !binding.cpu_set.empty());
    if (draft.bind_chosen) return;
    if (exact || draft.mapping == Mapping::device)
        binding.bind = cpu_level(binding);
    else if (draft.oversubscribe || (!binding.cpu_set.empty() && !draft.mapping_chosen))
        binding.bind = Level::node;
    else if (binding.map != Level::node)
        binding.bind = binding.map;
    else if (draft.mapping == Mapping::seq)
        binding.bind = cpu_level(binding);
    else {
        binding.bind = Level::numa;
        draft.bind_by_size = true;
    }
}

} // namespace muster
