#include "daemon/discovery/mad_window.hpp"

#include <algorithm>

namespace ibatlas {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kMostForOneAgent = 2;
// Short tries recover quickly from loss. The kernel repeats them under one transaction ID, so a
// slow answer to the first still counts until the last has timed out.
constexpr Duration kSmpPatience = 1500ms;
constexpr unsigned kFewestTries = 3;
constexpr unsigned kMostTries = 10;
// The SA is a program on a busy host. A PMA is often silent for good, when no path is set up.
constexpr Patience kSaPatience{1s, 3};
constexpr Patience kPmaPatience{250ms, 4};

// An agent that takes this many time-outs is slow, not unlucky. Short tries would fill its queue.
constexpr int kTimeoutsOfSlowAgent = 3;
constexpr Duration kShortestSlowTimeout = 1s;
constexpr Duration kLongestSlowTimeout = 5s;
constexpr size_t kMostSlowAgents = 4096;

// Our own deadline, for when the kernel delivers nothing at all, is this much after the kernel's.
constexpr Duration kDeadlineSlack = 500ms;
constexpr Duration kBusyPause = 10ms;
constexpr unsigned kMostResends = 10;

}  // namespace

MadWindow::MadWindow(WindowSettings settings)
    : settings_(settings),
      queue_([this](AgentId agent) { return limit_for(agent); }),
      size_(settings.ceiling) {}

unsigned MadWindow::limit_for(AgentId agent) const {
  return size_.congested() || slow_timeouts_.contains(agent) ? 1 : kMostForOneAgent;
}

Patience MadWindow::patience_for(const Request& request) const {
  const Query& query = request.query;
  if (query.mad_class == MadClass::sa) {
    return {std::max(kSaPatience.timeout, settings_.timeout), kSaPatience.tries};
  }
  const auto slow = slow_timeouts_.find(agent_of(query));
  // A probe passes through the slow switch too, and some switches forward SMPs in software.
  if (slow != slow_timeouts_.end())
    return {std::max(slow->second, settings_.timeout), kFewestTries};
  if (query.mad_class == MadClass::pma) {
    return {std::max(kPmaPatience.timeout, settings_.timeout), kPmaPatience.tries};
  }
  const auto tries = static_cast<unsigned>(kSmpPatience / settings_.timeout);
  const Patience usual{settings_.timeout, std::clamp(tries, kFewestTries, kMostTries)};
  return request.gentle ? Patience{usual.total() / 2, 2} : usual;
}

std::optional<Outgoing> MadWindow::next_to_send(Instant now) {
  for (Flight& flight : flights_) {
    if (flight.resend_at && *flight.resend_at <= now) return launch(flight, now);
  }
  if (flights_.size() >= size_.current()) return std::nullopt;
  // Polling leaves the last place free, so that silent PMAs cannot keep a sweep from starting.
  const bool last_place = !flights_.empty() && flights_.size() + 1 == size_.current();
  auto request =
      queue_.pop(background_held_ || last_place ? Priority::request : Priority::background);
  if (!request) return std::nullopt;
  return launch(flights_.emplace_back(std::move(*request)), now);
}

Outgoing MadWindow::launch(Flight& flight, Instant now) {
  const Query& query = flight.request.query;
  flight.serial = ++last_serial_;
  flight.patience = patience_for(flight.request);
  flight.sent = now;
  flight.resend_at.reset();
  ++(query.mad_class == MadClass::sa    ? traffic_.sa_requests
     : query.mad_class == MadClass::pma ? traffic_.pma_requests
                                        : traffic_.smps);
  return {
      encode_request(query, static_cast<uint32_t>(flight.serial), keys_.key_for(query.port_guid)),
      query.mad_class, query.address, flight.patience};
}

MadWindow::Flights::iterator MadWindow::find(const MadHeader& header) {
  return std::ranges::find_if(flights_, [&](const Flight& flight) {
    return static_cast<uint32_t>(flight.serial) == header.tid && !flight.resend_at &&
           flight.request.query.mad_class == header.mad_class;
  });
}

void MadWindow::refuse(const Outgoing& outgoing, Outcome outcome) {
  finish(find(*read_header(outgoing.mad)), {.outcome = outcome});
}

void MadWindow::receive(Incoming incoming, Instant now) {
  const auto header = read_header(incoming.mad);
  const auto flight = header ? find(*header) : flights_.end();
  if (flight == flights_.end() || (!incoming.timed_out && !header->response)) {
    ++traffic_.stray_replies;
    return;
  }
  if (incoming.timed_out) return on_silence(flight, now);

  Reply reply{Outcome::answered, header->status, std::move(incoming.mad), now - flight->sent};
  if (header->mad_class != MadClass::sa) {
    // The kernel has closed the transaction, so a garbled answer is an error and not silence.
    const bool other_attribute = header->attribute != flight->request.query.attribute;
    if (reply.status == 0 && (reply.mad.size() < kMadBytes || other_attribute)) {
      ++traffic_.stray_replies;
      reply.status = kStatusBadValue;
    }
    reply.mad.resize(kMadBytes);
  }
  reply.retried = reply.latency >= flight->patience.timeout || flight->resends > 0;
  on_answer(flight, reply, now);
}

void MadWindow::on_answer(Flights::iterator flight, const Reply& reply, Instant now) {
  if ((reply.status & kStatusBusy) != 0) {
    ++traffic_.busy_replies;
    if (flight->resends < kMostResends) {
      flight->resend_at = now + kBusyPause * ++flight->resends;
      return;
    }
  }
  const Query& query = flight->request.query;
  if (query.mad_class != MadClass::sa) {
    const bool retried = reply.latency >= flight->patience.timeout;
    size_.on_answer(flight->serial, retried, last_serial_, now);
    if (!flight->request.probe) note_latency(agent_of(query), reply.latency);
  }
  finish(flight, reply);
}

void MadWindow::on_silence(Flights::iterator flight, Instant now) {
  // A failure reported before even one time-out has passed has used only one of its tries.
  if (now - flight->sent < flight->patience.timeout && ++flight->resends < flight->patience.tries) {
    flight->resend_at = now;
    return;
  }
  ++traffic_.timeouts;
  const Request& request = flight->request;
  if (request.query.mad_class == MadClass::directed_smp && !request.probe && !request.gentle) {
    note_latency(agent_of(request.query), kTimeoutsOfSlowAgent * settings_.timeout);
  }
  finish(flight, {.outcome = Outcome::silent});
}

void MadWindow::note_latency(AgentId agent, Micros latency) {
  if (latency < settings_.timeout) {
    slow_timeouts_.erase(agent);
  } else if (latency >= kTimeoutsOfSlowAgent * settings_.timeout) {
    if (slow_timeouts_.size() == kMostSlowAgents) slow_timeouts_.clear();
    // Room for the tries that are still in its queue.
    const Duration wanted = std::clamp(std::chrono::ceil<Duration>(latency) * 2,
                                       kShortestSlowTimeout, kLongestSlowTimeout);
    slow_timeouts_[agent] = std::max(slow_timeouts_[agent], wanted);
  }
}

void MadWindow::expire(Instant now) {
  for (Flight& flight : flights_) {
    // An overdue probe waits for a neighbour, and must not hold up the switch that it went through.
    if (flight.request.probe && flight.holds_agent &&
        now - flight.sent >= flight.patience.timeout) {
      flight.holds_agent = false;
      queue_.release(agent_of(flight.request.query));
    }
  }
  const auto past_deadline = [&](const Flight& flight) {
    return !flight.resend_at && now >= flight.sent + flight.patience.total() + kDeadlineSlack;
  };
  for (auto flight = std::ranges::find_if(flights_, past_deadline); flight != flights_.end();
       flight = std::ranges::find_if(flights_, past_deadline)) {
    on_silence(flight, now);
  }
}

void MadWindow::finish(Flights::iterator flight, const Reply& reply) {
  const Flight finished = std::move(*flight);
  flights_.erase(flight);
  if (finished.holds_agent) queue_.release(agent_of(finished.request.query));
  finished.request.done(reply);
}

void MadWindow::abandon() {
  std::vector<Request> requests = queue_.take_all();
  for (Flight& flight : flights_) requests.push_back(std::move(flight.request));
  flights_.clear();
  for (const Request& request : requests) request.done({.outcome = Outcome::unsent});
}

}  // namespace ibatlas
