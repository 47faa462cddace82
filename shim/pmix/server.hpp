#pragma once

#include "relay/client.hpp"
#include "requests/collective_calls.hpp"
#include "requests/value_reads.hpp"
#include "tasks/cleanup_list.hpp"

#include <set>

namespace muster::shim::pmix {

/// Admits the node's clients, and routes the requests that the shim answers itself.
class Server {
public:
    /// What is set up before the tasks may run. It must outlive the server.
    struct Setup {
        const LibrarySocket& library;
        const StepKeys& keys;
        ValueStore& values;
        SharedStore* shared; ///< May be null.
    };

    Server(Node& on, CleanupList& cleanup, Descriptor listener, const Setup& setup);

    void task_has_ended(Rank rank) { value_reads_.check(rank); }
    void step_has_ended(StepNumber step);

    Node& node;
    const Plan& plan;

private:
    void admit(ClientAcceptor::Caller caller);
    [[nodiscard]] std::optional<Warning> objection_to(const ClientAcceptor::Caller& caller) const;
    void serve(Client& client, const Request& request, const Reply& reply);
    void initialize(const Reply& reply);
    void get(const GetRequest& request, const Reply& reply);
    void get_known(ProcessId owner, const GetRequest& request, const Reply& reply);
    void refresh(const RefreshRequest& request, const Reply& reply);
    void tell_of_child(std::string_view nspace, const Reply& reply);

    CleanupList& cleanup_;
    Setup setup_;
    Groups groups_;
    PlanReads plan_reads_;
    ValueReads value_reads_;
    CollectiveCalls collectives_;
    Client::Handlers handlers_;
    std::map<const Client*, std::unique_ptr<Client>> clients_;
    std::set<std::string> objections_; ///< The topics that have been reported.
    ClientAcceptor acceptor_;
};

} // namespace muster::shim::pmix
