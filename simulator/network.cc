/* SimGrid can build a torus only from C++. */
#include "simulator/network.h"

#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

namespace s4u = simgrid::s4u;

namespace
{

/* An actor that makes one transfer at a time. Without actors, SimGrid searches all transfers
 * whenever one ends. */
struct Sender {
    s4u::ActorPtr actor;
    s4u::Mailbox *mailbox;
    int64_t bytes; /* negative once the simulation has ended */
    struct event_callback callback;
};

struct Network {
    struct torus torus;
    std::vector<s4u::Host *> hosts; /* by rank */
    s4u::NetZone *zone;
    std::vector<s4u::ActorPtr> sinks; /* by rank; never started, only transfers' receivers */
    std::deque<Sender> senders;
    std::vector<std::vector<Sender *>> idle; /* by rank */
    size_t busy_count;
    std::unordered_map<const s4u::Link *, double> loads;
    std::unordered_map<double, std::vector<struct event_callback>> pending;
    double max_link_bytes, tick;
};

/* Never destroyed, since SimGrid's own state may have gone by then. */
Network *network;

std::vector<s4u::Link *> get_route(int from, int to, double *latency = nullptr)
{
    std::vector<s4u::Link *> links;
    network->hosts[from]->route_to(network->hosts[to], links, latency);
    return links;
}

/* SimGrid's first dimension varies fastest, and a rank's last. */
int get_node_rank(const struct torus *torus, unsigned long node)
{
    int coordinates[TORUS_MAX_DIMENSIONS] = {0};
    for (int d = 0; d < torus->dimensions; node /= torus->length[d++]) {
        coordinates[d] = static_cast<int>(node % torus->length[d]);
    }
    return torus_get_rank(torus, coordinates);
}

void run_sender(Sender *sender, int rank)
{
    while (sender->bytes >= 0) {
        s4u::Comm::send(sender->actor->get_impl(), sender->mailbox,
                        static_cast<double>(sender->bytes), -1, sender, sizeof(void *), nullptr,
                        nullptr, nullptr, -1);
        /* The unreceived message would otherwise stay in the mailbox. */
        s4u::Comm::recv(sender->actor->get_impl(), sender->mailbox, nullptr, nullptr, nullptr,
                        nullptr, nullptr, -1, -1);
        network_schedule(0, sender->callback);
        network->idle[rank].push_back(sender);
        network->busy_count--;
        s4u::this_actor::suspend();
    }
}

Sender *acquire_sender(int rank)
{
    std::vector<Sender *> &idle = network->idle[rank];
    if (idle.empty()) {
        Sender *sender = &network->senders.emplace_back();
        sender->mailbox = s4u::Mailbox::by_name(std::to_string(network->senders.size()));
        sender->actor =
            s4u::Actor::create("sender", network->hosts[rank], run_sender, sender, rank);
        return sender;
    }
    Sender *sender = idle.back();
    idle.pop_back();
    sender->actor->resume();
    return sender;
}

/* SimGrid's timers with equal times fire in any order, so there is only one for each time. */
void run_callbacks(double time)
{
    const auto entry = network->pending.extract(time);
    for (const struct event_callback &callback : entry.mapped()) {
        callback.run(callback.user_data);
    }
    if (network->busy_count == 0 && network->pending.empty()) {
        for (Sender &sender : network->senders) {
            sender.bytes = -1;
            sender.actor->resume();
        }
    }
}

} // namespace

void network_open(const struct torus *torus, double link_bytes, double latency, double tick)
{
    xbt_log_control_set("root.thresh:error");
    s4u::Engine::get_instance();
    /* Links share their bandwidth fairly, without SimGrid's corrections for TCP. Messages follow
     * one another closely, so a transfer does not hold its links for the latency too. */
    s4u::Engine::set_config("network/model:CM02");
    s4u::Engine::set_config("network/crosstraffic:0");
    s4u::Engine::set_config("network/TCP-gamma:1e300");
    s4u::Engine::set_config("network/latency-factor:0");
    s4u::Engine::set_config("surf/precision", std::max(tick / 2, 1e-9));
    s4u::Engine::set_config("contexts/stack-size:32");
    s4u::Engine::set_config("contexts/guard-size:0");
    network = new Network();
    network->torus = *torus;
    network->tick = tick;

    network->hosts.resize(torus_get_size(torus));
    network->idle.resize(torus_get_size(torus));
    const s4u::ClusterCallbacks callbacks([](s4u::NetZone *zone, const auto &, unsigned long node) {
        const int rank = get_node_rank(&network->torus, node);
        network->hosts[rank] = zone->create_host(std::to_string(rank), 1.0)->seal();
        return std::make_pair(network->hosts[rank]->get_netpoint(), nullptr);
    });
    /* A ring of one would have a link to itself. */
    std::vector<unsigned long> lengths;
    std::copy_if(torus->length, torus->length + torus->dimensions, std::back_inserter(lengths),
                 [](int length) { return length > 1; });
    lengths.resize(std::max<size_t>(lengths.size(), 1), 1);
    network->zone = s4u::create_torus_zone("torus", nullptr, lengths, callbacks, link_bytes,
                                           latency, s4u::Link::SharingPolicy::SPLITDUPLEX)
                        ->seal();
    s4u::Engine::get_instance()->seal_platform();
    for (s4u::Host *host : network->hosts) {
        network->sinks.push_back(s4u::Actor::init("sink", host));
    }
}

double network_connect(int from, int to)
{
    double latency = 0;
    const std::vector<s4u::Link *> route = get_route(from, to, &latency);
    std::vector<s4u::Link *> planned;
    for (int here = from, next = 0; (next = torus_get_next_hop(&network->torus, here, to)) >= 0;
         here = next) {
        planned.push_back(get_route(here, next).front());
    }
    /* For a destination halfway round a ring, SimGrid's direction can differ from the planner's. */
    if (planned != route) {
        network->zone->add_bypass_route(
            network->hosts[from]->get_netpoint(), network->hosts[to]->get_netpoint(), nullptr,
            nullptr, std::vector<s4u::LinkInRoute>(planned.begin(), planned.end()));
    }
    return latency;
}

void network_transfer(int from, int to, int64_t bytes, struct event_callback callback)
{
    Sender *sender = acquire_sender(from);
    sender->mailbox->set_receiver(network->sinks[to]);
    sender->bytes = bytes;
    sender->callback = callback;
    network->busy_count++;
}

void network_schedule(double seconds, struct event_callback callback)
{
    const double exact = network_get_time() + seconds;
    const double time =
        network->tick > 0 && seconds > 0
            ? std::max(network_get_time(), std::round(exact / network->tick) * network->tick)
            : exact;
    std::vector<struct event_callback> &callbacks = network->pending[time];
    if (callbacks.empty()) {
        simgrid::kernel::timer::Timer::set(time, [time] { run_callbacks(time); });
    }
    callbacks.push_back(callback);
}

double network_get_time()
{
    return s4u::Engine::get_clock();
}

void network_run()
{
    s4u::Engine::get_instance()->run();
}

double network_add_load(int from, int to, double bytes)
{
    for (const s4u::Link *link : get_route(from, to)) {
        network->max_link_bytes = std::max(network->max_link_bytes, network->loads[link] += bytes);
    }
    return network->max_link_bytes;
}
