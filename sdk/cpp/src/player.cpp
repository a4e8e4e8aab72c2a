#include "lineup/player.h"

#include "player_state.h"
#include "searching.h"

namespace lineup {
namespace {

using detail::encode;

// callForParty makes the request that `make` gives for the id of the player's party.
template <class T>
void callForParty(const std::shared_ptr<detail::PlayerState>& player, Callback<T> done, std::function<detail::Request(const std::string&)> make) {
  player->readStatus([player, done = std::move(done), make = std::move(make)](const Result<PlayerStatus>& status) {
    if (!status->party_id.empty()) {
      player->link->callForGame(make(status->party_id), done);
    } else {
      player->link->loop()->post(done, Result<T>(status ? Error{Code::NotFound, reason::UnknownParty, "the player is in no party"} : status.error()));
    }
  });
}

}  // namespace

ReadyPrompt::ReadyPrompt(const PlayerReadyCheck& asking, Duration left, std::weak_ptr<detail::PlayerState> player)
    : PlayerReadyCheck(asking), time_left(left), player_(std::move(player)) {}

void ReadyPrompt::accept(Callback<Done> done) const {
  if (const auto player = player_.lock()) player->answer(match_id, true, std::move(done));
}

void ReadyPrompt::decline(Callback<Done> done) const {
  if (const auto player = player_.lock()) player->answer(match_id, false, std::move(done));
}

PlayerClient::PlayerClient(std::shared_ptr<Transport> transport, std::string url, std::string player_id, Credential credential, Options options) {
  auto loop = std::make_shared<detail::Loop>(std::move(transport), options);
  auto link = std::make_shared<detail::Link>(std::move(loop), std::move(url), std::move(credential));
  state_ = std::make_shared<detail::PlayerState>(std::move(link), std::move(player_id));
  state_->watch();
}

PlayerClient::~PlayerClient() { state_->link->loop()->discard(); }

// The copy keeps the loop alive if a callback destroys the client.
void PlayerClient::update() { std::shared_ptr(state_->link->loop())->update(); }
void PlayerClient::close() { state_->link->loop()->close(); }

PlayerEvents& PlayerClient::on() { return state_->events; }
const std::optional<PlayerStatus>& PlayerClient::status() const { return state_->status; }
Calls PlayerClient::calls() const { return Calls(state_->link); }
void PlayerClient::setDetails(Player details) { state_->details = std::move(details); }

void PlayerClient::measureRegions(Callback<detail::Latencies> done) {
  const auto keep = [player = state_, done = std::move(done)](const Result<detail::Latencies>& latencies) {
    const Callback<Done> finish = [player, done, latencies](const Result<Done>& update) {
      player->link->loop()->post(done, update ? latencies : update.error());
    };
    if (latencies) player->measured = *latencies;
    if (latencies->empty()) return finish(Done{});
    player->readStatus([player, finish](const Result<PlayerStatus>& status) {
      return status ? player->updateMember(status->party, {}, finish) : finish(status.error());
    });
  };
  state_->link->call(encode(ListRegionsRequest{}), [loop = state_->link->loop(), keep](const Result<Value>& reply) {
    return reply ? detail::measure(loop, detail::decode<ListRegionsResponse>(*reply).regions, keep) : keep(reply.error());
  });
}

SearchHandle PlayerClient::findMatch(std::vector<std::string> playlists, Handler<SearchOutcome> done, SearchOptions options) {
  const auto search = std::make_shared<detail::Searching>(state_, std::move(playlists), std::move(options), std::move(done));
  auto& searches = state_->searches;
  if (!searches.empty() && !searches.back()->cancelled()) {
    search->finish(Error{Code::AlreadyExists, reason::AlreadyQueued, "an earlier findMatch is still under way"});
    return {};
  }
  searches.push_back(search);
  if (searches.size() == 1) search->begin();
  return SearchHandle([weak = std::weak_ptr(search)] {
    if (const auto live = weak.lock()) live->cancel();
  });
}

void PlayerClient::createParty(Callback<Party> done) {
  state_->link->callForGame(encode(CreatePartyRequest{state_->describe({})}), std::move(done));
}

void PlayerClient::joinParty(std::string party_id, Callback<Party> done) {
  state_->link->callForGame(encode(JoinPartyRequest{std::move(party_id), state_->describe({})}), std::move(done));
}

void PlayerClient::joinPartyByCode(std::string code, Callback<Party> done) {
  state_->link->callForGame(encode(JoinPartyByCodeRequest{std::move(code), state_->describe({})}), std::move(done));
}

void PlayerClient::invite(std::string player_id, Callback<Party> done) {
  callForParty(state_, std::move(done), [me = state_->id, other = std::move(player_id)](const std::string& party) {
    return encode(InviteToPartyRequest{party, me, other});
  });
}

void PlayerClient::createJoinCode(Callback<Party> done) {
  callForParty(state_, std::move(done), [me = state_->id](const std::string& party) { return encode(CreateJoinCodeRequest{party, me}); });
}

void PlayerClient::leaveParty(Callback<Done> done) {
  const Callback<Party> left = [done = std::move(done)](const Result<Party>& party) {
    if (done) done(party || party.error().reason == reason::UnknownParty ? Result<Done>(Done{}) : party.error());
  };
  callForParty(state_, left, [me = state_->id](const std::string& party) { return encode(LeavePartyRequest{party, me}); });
}

void PlayerClient::kick(std::string player_id, Callback<Party> done) {
  callForParty(state_, std::move(done), [me = state_->id, other = std::move(player_id)](const std::string& party) {
    return encode(KickFromPartyRequest{party, me, other});
  });
}

void PlayerClient::handOver(std::string player_id, Callback<Party> done) {
  callForParty(state_, std::move(done), [me = state_->id, other = std::move(player_id)](const std::string& party) {
    return encode(HandOverPartyRequest{party, me, other});
  });
}

void PlayerClient::startPrivateMatch(CreateMatchRequest request, Callback<Match> done) {
  callForParty(state_, std::move(done), [request = std::move(request)](const std::string& party) mutable {
    request.party_id = party;
    return encode(request);
  });
}

void PlayerClient::reportHost(std::string match_id, std::string connection, Callback<Match> done) {
  state_->link->callForGame(encode(ReportHostRequest{std::move(match_id), state_->id, std::move(connection)}), std::move(done));
}

void PlayerClient::leaveMatch(std::string match_id, Callback<Done> done) {
  const auto heard = [loop = state_->link->loop(), done = std::move(done)](const Result<Value>& reply) {
    loop->post(done, reply || reply.error().reason == reason::WrongMatchState ? Result<Done>(Done{}) : reply.error());
  };
  state_->link->call(encode(LeaveMatchRequest{std::move(match_id), state_->id, true}), heard);
}

}  // namespace lineup
