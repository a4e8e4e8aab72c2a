#include "searching.h"

namespace lineup::detail {
namespace {

bool hasEnded(const Ticket& ticket) { return ticket.state >= TicketState::Assigned; }

}  // namespace

void Searching::call(Request request, Callback<Value> next, CallOptions options) {
  const auto heard = [self = shared_from_this(), next = std::move(next)](const Result<Value>& reply) {
    if (!self->over_) next(reply);
  };
  player_->link->call(std::move(request), heard, std::move(options));
}

CallOptions Searching::unlessCancelled() {
  CallOptions options;
  options.withdrawn = [this] { return cancelled_ || over_; };
  return options;
}

void Searching::begin() {
  player_->watch();
  CallOptions options;
  options.withdrawn = [this] { return cancelled_ && !(player_->status && player_->status->ticket); };
  const auto read = [this](const Result<Value>& reply) {
    if (!reply) return finish(reply.error());
    const auto status = decode<PlayerStatus>(*reply);
    return status.ticket ? adopt(*status.ticket) : queue(status);
  };
  // The stream may not yet show a party that was just joined.
  call(encode(GetPlayerStatusRequest{player_->id}), read, options);
}

void Searching::queue(const PlayerStatus& status) {
  const auto updated = [self = shared_from_this(), party_id = status.party_id](const Result<Done>& update) {
    if (self->over_) return;
    return update ? self->createTicket(party_id) : self->finish(update.error());
  };
  player_->updateMember(status.party, options_.details, updated, unlessCancelled());
}

void Searching::createTicket(const std::string& party_id) {
  CreateTicketRequest request{playlists_};
  request.party_id = party_id;
  if (party_id.empty()) request.players = {player_->describe(options_.details)};
  const Callback<Value> take = [this](const Result<Value>& reply) { return reply ? adopt(decode<Ticket>(*reply)) : finish(reply.error()); };
  const auto created = [this, take](const Result<Value>& reply) {
    auto facts = reply.error().metadata;
    if (reply.error().reason != reason::AlreadyQueued || facts["player_id"] != player_->id) return take(reply);
    call(encode(GetTicketRequest{facts["ticket_id"]}), take);
  };
  call(encode(request), created, unlessCancelled());
}

void Searching::adopt(const Ticket& ticket) {
  ticket_ = ticket;
  // The stream may have told of the whole search before this reply came.
  if (!(player_->status && follow(*player_->status))) {
    if (hasEnded(ticket)) return recover();
    progress(ticket);
  }
  if (over_) return;
  player_->promptIfDue();
  sendCancel();
}

void Searching::hear(const PlayerStatus& status) {
  if (ticket_ && !follow(status)) recover();
}

bool Searching::isMine(const std::optional<Ticket>& ticket) const {
  if (!ticket || ticket->queued_at != ticket_->queued_at) return false;
  // A stream that lags may still show the ticket from before an aborted start.
  return ticket->id == ticket_->id || !ticket->last_event || !ticket_->last_event || ticket->last_event->at >= ticket_->last_event->at;
}

// follow returns whether the status has this search in it.
bool Searching::follow(const PlayerStatus& status) {
  if (isMine(status.ticket)) {
    progress(*status.ticket);
    return true;
  }
  const std::optional<Ticket>& ended = status.ended_ticket;
  if (!isMine(ended)) return false;
  if (ended->state != TicketState::Assigned || !status.assignment || status.assignment->match_id != ended->match_id) {
    end(*ended);
  } else if (isUsable(*status.assignment)) {
    finish(player_->own(*status.assignment));
  }
  return true;
}

void Searching::progress(const Ticket& ticket) {
  if (ticket.id != ticket_->id) told_event_ = 0;
  ticket_ = ticket;
  if (ticket.last_event && ticket.last_event->number > told_event_) {
    told_event_ = ticket.last_event->number;
    player_->link->loop()->emit(shared_from_this(), options_.on_progress, ticket);
  }
  sendCancel();
}

// recover is for a status without this search. Either the stream lags, or the search's end was missed.
void Searching::recover() {
  CallOptions options;
  options.endless = true;
  const auto read = [this](const Result<Value>& status) {
    if (!status) return finish(status.error());
    if (follow(decode<PlayerStatus>(*status))) return;
    call(encode(GetTicketRequest{ticket_->id}), [this](const Result<Value>& reply) {
      if (!reply) return finish(reply.error());
      if (const auto ticket = decode<Ticket>(*reply); hasEnded(ticket)) end(ticket);
    });
  };
  call(encode(GetPlayerStatusRequest{player_->id}), read, options);
}

void Searching::end(const Ticket& ticket) {
  const TicketEvent last = ticket.last_event.value_or(TicketEvent{});
  Error error{ticket.state == TicketState::Cancelled ? Code::Cancelled : Code::Aborted, last.reason, last.message,
              {{"ticket_id", ticket.id}, {"state", apiName(ticket.state)}}};
  if (ticket.state == TicketState::Assigned) {
    error.reason = reason::SeatGone;
    error.message = "a match was found, but the player no longer has a seat in it";
  }
  SearchOutcome outcome(error);
  outcome.ended_ticket = ticket;
  finish(outcome);
}

void Searching::cancel() {
  cancelled_ = true;
  if (!over_) sendCancel();
}

void Searching::sendCancel() {
  if (!cancelled_ || !ticket_ || std::exchange(cancelled_ticket_, ticket_->id) == ticket_->id) return;
  call(encode(CancelTicketRequest{ticket_->id, player_->id}), [this](const Result<Value>& reply) {
    if (reply) return end(decode<Ticket>(*reply));
    return reply.error().reason == reason::AlreadyAssigned ? recover() : finish(reply.error());
  });
}

void Searching::finish(const SearchOutcome& outcome) {
  if (std::exchange(over_, true)) return;
  const auto self = shared_from_this();
  player_->link->loop()->post(done_, outcome);
  auto& searches = player_->searches;
  if (searches.empty() || searches.front() != self) return;
  searches.erase(searches.begin());
  if (!searches.empty()) searches.front()->begin();
}

}  // namespace lineup::detail
