#include "player_state.h"

#include <algorithm>

#include "searching.h"

namespace lineup::detail {

void PlayerState::watch() {
  if (stream_) return;
  const auto self = shared_from_this();
  StreamHandlers handlers;
  handlers.event = [self](const Value& event) { self->hear(decode<PlayerEvent>(event)); };
  handlers.link = [self](bool up) { self->emit(self->events.link, up); };
  handlers.done = [self](const Result<Done>& end) {
    self->stream_.reset();
    const Error error = end ? errorOf(204, "") : end.error();
    self->emit(self->events.refused, error);
    for (const auto& search : std::exchange(self->searches, {})) search->finish(error);
  };
  stream_ = link->watch(encode(WatchPlayerRequest{id, cursor_}), std::move(handlers));
}

void PlayerState::hear(const PlayerEvent& event) {
  if (!event.status) return;
  const bool first = !status;
  status = event.status;
  cursor_ = event.cursor;
  sent_at_ = event.at.value_or(Timestamp());
  heard_at_ = link->loop()->transport().now();
  if (first || !event.changes.empty()) emit(events.status, *status);
  for (const PlayerEventChange change : event.changes) announce(change);
  if (!searches.empty()) std::shared_ptr(searches.front())->hear(*status);
}

void PlayerState::announce(PlayerEventChange change) {
  const PlayerStatus& now = *status;
  switch (change) {
    case PlayerEventChange::Invitations:
      return emit(events.invitations, now.invited_by);
    case PlayerEventChange::Party:
      return emit(events.party, now.party);
    case PlayerEventChange::Ticket:
      if (now.ticket) emit(events.progress, *now.ticket);
      return;
    case PlayerEventChange::ReadyCheck:
      if (prompt_open_ && !(now.ready_check && now.ready_check->must_answer && now.ready_check->id == prompted_check_)) {
        prompt_open_ = false;
        emit(events.ready_check_closed, Done{});
      }
      return promptIfDue();
    case PlayerEventChange::HostRequest:
      if (now.host_request) emit(events.host_request, *now.host_request);
      return;
    case PlayerEventChange::Assignment:
      if (now.assignment && isUsable(*now.assignment)) emit(events.assignment, own(*now.assignment));
      return;
    case PlayerEventChange::EndedTicket:
      if (now.ended_ticket && now.ended_ticket->state != TicketState::Assigned) emit(events.search_ended, *now.ended_ticket);
      return;
    case PlayerEventChange::Result:
      if (now.result) emit(events.result, *now.result);
      return;
    case PlayerEventChange::Correction:
      if (now.correction) emit(events.correction, *now.correction);
      return;
    default:
      return;
  }
}

void PlayerState::promptIfDue() {
  if (!status || !status->ready_check || !status->ready_check->must_answer || status->ready_check->id == prompted_check_) return;
  const PlayerReadyCheck& asking = *status->ready_check;
  const Searching* search = searches.empty() ? nullptr : searches.front().get();
  if (search && search->cancelled()) return;
  const auto since = std::chrono::duration_cast<Duration>(link->loop()->transport().now() - heard_at_);
  const ReadyPrompt prompt(asking, std::max(Duration(0), asking.deadline.value_or(sent_at_) - sent_at_ - since), weak_from_this());
  // Nobody calls findMatch for a party's member or a private match, and they would be blamed for their silence.
  const bool led = (status->party && status->party->leader_id != id) || (status->ticket && status->ticket->is_private);
  if (search && search->options().on_ready_check) {
    link->loop()->emit(searches.front(), search->options().on_ready_check, prompt);
    prompt_open_ = true;
  } else if (events.ready_check) {
    emit(events.ready_check, prompt);
    prompt_open_ = true;
  } else if (search || led) {
    prompt.accept();
  } else {
    return;
  }
  prompted_check_ = asking.id;
}

void PlayerState::answer(const std::string& match_id, bool accept, Callback<Done> done) {
  Request request = accept ? encode(AcceptMatchRequest{match_id, id}) : encode(DeclineMatchRequest{match_id, id});
  link->call(std::move(request), [loop = link->loop(), done = std::move(done)](const Result<Value>& reply) {
    // A joiner who has been requeued, or whose first decline got through, no longer has a match to answer.
    const std::string& why = reply.error().reason;
    const bool moot = why == reason::UnknownMatch || why == reason::WrongMatchState || why == reason::InvalidField;
    loop->post(done, reply || moot ? Result<Done>(Done{}) : reply.error());
  });
}

void PlayerState::readStatus(Callback<PlayerStatus> done) {
  const auto heard = [done = std::move(done)](const Result<Value>& reply) { done(decode<PlayerStatus>(reply)); };
  link->call(encode(GetPlayerStatusRequest{id}), heard);
}

void PlayerState::updateMember(const std::optional<Party>& party, const std::optional<Player>& given, Callback<Done> done, CallOptions options) {
  const bool from_game = given || details;
  if (!party || (!from_game && measured.empty())) return done(Done{});
  Player me = describe(given);
  for (Player kept : party->members) {
    if (kept.id != id) continue;
    if (!me.latency.empty()) kept.latency = me.latency;
    me.latency = kept.latency;
    if (!from_game) me = std::move(kept);
  }
  const auto heard = [from_game, done = std::move(done)](const Result<Value>& reply) {
    // An update that the game did not ask for fails nothing if the player has left meanwhile.
    const std::string& why = reply.error().reason;
    const bool moot = !from_game && (why == reason::UnknownParty || why == reason::NotInvited);
    done(reply || moot ? Result<Done>(Done{}) : reply.error());
  };
  link->call(encode(JoinPartyRequest{party->id, me}), heard, std::move(options));
}

Player PlayerState::describe(const std::optional<Player>& given) const {
  Player player = given ? *given : details.value_or(Player{});
  player.id = id;
  if (player.latency.empty()) player.latency = details && !details->latency.empty() ? details->latency : measured;
  return player;
}

PlayerAssignment PlayerState::own(const Assignment& assignment) const {
  const auto mine = [this](const std::map<std::string, std::string>& by_player, const std::string& otherwise) {
    const auto found = by_player.find(id);
    return found == by_player.end() ? otherwise : found->second;
  };
  PlayerAssignment picked{assignment, mine(assignment.join_tokens, ""), mine(assignment.roles, "")};
  picked.side = mine(assignment.sides, assignment.side);
  return picked;
}

}  // namespace lineup::detail
