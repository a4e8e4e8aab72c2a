#include <algorithm>

#include "lineup/server.h"
#include "held_match.h"

namespace lineup {

MatchHandle::MatchHandle(std::shared_ptr<detail::HeldMatch> state) : state_(std::move(state)) {}
MatchHandle::~MatchHandle() { state_->release(); }

const Match& MatchHandle::match() const { return state_->match; }
MatchEvents& MatchHandle::on() { return state_->events; }
Calls MatchHandle::calls() const { return Calls(state_->link); }

void MatchHandle::checkJoin(const std::string& player_id, std::string join_token, Callback<Seat> done) {
  const Callback<Match> joined = [player_id, done = std::move(done)](const Result<Match>& match) {
    if (!done) return;
    if (const Seat* seat = detail::seatOf(*match, player_id)) return done(*seat);
    done(match ? Error{Code::FailedPrecondition, reason::SeatGone, "the player has no seat in the match"} : match.error());
  };
  state_->callInTurn(player_id, detail::encode(JoinMatchRequest{match().id, player_id, std::move(join_token)}), joined);
}

void MatchHandle::reportLeave(const std::string& player_id, bool is_final, Callback<Match> done) {
  state_->callInTurn(player_id, detail::encode(LeaveMatchRequest{match().id, player_id, is_final}), std::move(done), reason::WrongMatchState);
}

void MatchHandle::startBackfill(std::map<std::string, std::uint32_t> seats, Callback<Match> done) {
  state_->callInTurn("", detail::encode(StartBackfillRequest{match().id, BackfillStrategy::Unspecified, std::move(seats)}), std::move(done));
}

void MatchHandle::cancelBackfill(Callback<Match> done) {
  state_->callInTurn("", detail::encode(CancelBackfillRequest{match().id}), std::move(done), reason::NoBackfill);
}

void MatchHandle::fileResult(const std::map<std::string, int>& places, Callback<RateResultResponse> done, const ResultDetails& details) {
  RateResultRequest result{match().playlist, match().id};
  result.mode = details.mode;
  for (const auto& [name, place] : places) result.sides.push_back({place, {}, name});
  for (const ResultPlayer& player : details.players) {
    const std::string& name = state_->sides[player.id];
    const auto side = std::find_if(result.sides.begin(), result.sides.end(), [&name](const ResultSide& placed) { return placed.name == name; });
    if (side == result.sides.end()) {
      const Error error{Code::InvalidArgument, reason::WrongPlayers, "player \"" + player.id + "\" is on no side that has a place"};
      return state_->link->loop()->post(done, Result<RateResultResponse>(error));
    }
    side->players.push_back(player);
  }
  state_->link->callForGame(detail::encode(result), std::move(done), state_->afterAll());
}

void MatchHandle::abort(std::vector<std::string> at_fault, Callback<Match> done) {
  state_->link->callForGame(detail::encode(AbortMatchRequest{match().id, std::move(at_fault)}), std::move(done), state_->afterAll());
}

void MatchHandle::end(Callback<Match> done) {
  state_->link->callForGame(detail::encode(EndMatchRequest{match().id}), std::move(done), state_->afterAll());
}

}  // namespace lineup
