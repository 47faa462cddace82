#pragma once

#include <exception>
#include <string>
#include <vector>

namespace muster::cli::doctor {

/// What one check has found.
struct Finding {
    std::string subject; ///< One word, such as "ports".
    std::string text;
    std::string remedy; ///< Empty if all is well.
};

using Findings = std::vector<Finding>;

inline bool is_fault(const Finding& finding) {
    return !finding.remedy.empty();
}

/// For a test to throw when it knows a better remedy than the general one.
struct Fault {
    std::string text;
    std::string remedy;
};

/// Adds one finding: the text that `test` returns, or a fault if it throws.
template <class Test>
void check(Findings& findings, const std::string& subject, const std::string& general_remedy, Test test) {
    try {
        findings.push_back({subject, test()});
    } catch (const Fault& fault) {
        findings.push_back({subject, fault.text, fault.remedy});
    } catch (const std::exception& error) {
        findings.push_back({subject, error.what(), general_remedy});
    }
}

} // namespace muster::cli::doctor
