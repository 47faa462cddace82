#pragma once

#include "check.hpp"

#include <muster/base/descriptor.hpp>
#include <muster/placement/placer.hpp>

#include <list>

/// An allocation to plan for. By default it is a, b, c and d, each with two packages of two NUMA nodes of
/// two cores of two threads, so that core K is the CPUs 2K and 2K+1.
class Planner {
public:
    static constexpr const char* usual_processors = "package:2 l3:2 [numa] core:2 pu:2";

    Planner();

    void set_nodes(const std::string& list);
    void set_hardware(const std::string& node, const muster::Topology& topology,
                      const std::string& granted = "");
    /// The path of a file with these contents, which lasts as long as this.
    std::string file(std::string_view contents);

    /// `options` are srun's, between blanks. A word may end in {}, which stands for a file of `contents`.
    muster::SrunSettings settings(const std::string& options, std::string_view contents = "");
    static muster::Request request(const muster::SrunSettings& all);
    muster::Request request(const std::string& options, std::string_view contents = "");
    muster::Placement place(const std::string& options, std::string_view contents = "");
    /// Each rank as NODE, or NODE:CPUS if it is bound, such as "a:0-1 a:2-3 b:0-1".
    std::string plan(const std::string& options, std::string_view contents = "");
    std::string text_of(const muster::Placement& placement);
    muster::HardwareSource source();

    muster::Allocation allocation;
    unsigned probes = 0;

private:
    muster::Hardware usual_;
    std::map<std::string, muster::Hardware> unusual_;
    std::list<muster::Descriptor> files_;
};

struct PlanCase {
    const char* options;
    const char* expected; ///< The plan, or a part of the error.
    const char* contents = "";
};

void check_plans(Planner& planner, std::initializer_list<PlanCase> cases);
void check_refusals(Planner& planner, std::initializer_list<PlanCase> cases);
