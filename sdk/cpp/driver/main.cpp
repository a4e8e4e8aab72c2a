// The driver lets the scenarios in tests/sdk work one client: commands come on stdin, and replies and events go to stdout.
#include <lineup/curl_transport.h>
#include <lineup/player.h>
#include <lineup/server.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>

namespace {

using lineup::Result;
using lineup::Value;

Value object(std::initializer_list<std::pair<const char*, Value>> fields = {}) {
  Value made = Value::object();
  for (const auto& [key, value] : fields) made.set(key, value);
  return made;
}

void print(const Value& line) {
  std::puts(line.json()->c_str());
  std::fflush(stdout);
}

void emit(const char* name, Value fields = object()) { print(fields.set("event", name)); }

void succeed(const Value& id, const Value& ok = object()) { print(object({{"id", id}, {"ok", ok}})); }

void fail(const Value& id, const lineup::Error& error) {
  Value metadata = object();
  for (const auto& [key, value] : error.metadata) metadata.set(key, value);
  print(object({{"id", id}, {"error", object({{"reason", error.reason}, {"message", error.message}, {"metadata", metadata}})}}));
}

// reply answers a command with what `show` makes of its value.
template <class T>
lineup::Callback<T> reply(const Value& id, Value (*show)(const T&) = nullptr) {
  return [id, show](const Result<T>& result) { return result ? succeed(id, show ? show(*result) : object()) : fail(id, result.error()); };
}

std::vector<std::string> texts(const Value& list) {
  std::vector<std::string> all;
  for (const Value& item : list.items()) all.push_back(item.text());
  return all;
}

template <class T>
Value idsOf(const std::vector<T>& items) {
  Value ids = Value::list();
  for (const T& item : items) ids.add(item.id);
  return ids;
}

Value showAssignment(const lineup::PlayerAssignment& sent) {
  return object({{"match_id", sent.match_id}, {"connection", sent.connection}, {"side", sent.side}, {"join_token", sent.join_token}});
}

Value showParty(const lineup::Party& party) { return object({{"party_id", party.id}}); }

lineup::Options optionsOf(const Value& command) {
  lineup::Options options;
  const auto take = [&command](const char* key, std::chrono::milliseconds& time) {
    if (command[key].number() > 0) time = std::chrono::milliseconds(static_cast<long>(command[key].number()));
  };
  take("call_timeout_ms", options.call_timeout);
  take("idle_timeout_ms", options.idle_timeout);
  take("patience_ms", options.patience);
  take("first_pause_ms", options.first_pause);
  return options;
}

class Driver {
 public:
  void run(const Value& command) {
    const std::string& verb = command["do"].text();
    const Value& id = command["id"];
    if (verb == "player") return startPlayer(id, command);
    if (verb == "server") {
      server_.emplace(lineup::makeCurlTransport(), command["url"].text(), command["credential"].text(), optionsOf(command));
      return succeed(id);
    }
    if (!(player_ && runPlayer(verb, id, command)) && !(server_ && runServer(verb, id, command))) {
      fail(id, {lineup::Code::Unimplemented, "UNKNOWN_COMMAND", verb});
    }
  }

  void update() {
    if (player_) player_->update();
    if (server_) server_->update();
  }

  void close() {
    if (player_) player_->close();
    if (server_) server_->close();
    update();
  }

 private:
  void startPlayer(const Value& id, const Value& command) {
    lineup::Credential credential;
    if (const auto tokens = texts(command["tokens"]); !tokens.empty()) {
      credential.provider = [tokens, next = std::size_t{0}](const lineup::Credential::Reply& give) mutable {
        emit("token_asked");
        give(tokens[next + 1 < tokens.size() ? next++ : next]);
      };
    }
    player_.emplace(lineup::makeCurlTransport(), command["url"].text(), command["player_id"].text(), credential, optionsOf(command));
    lineup::PlayerEvents& on = player_->on();
    on.status = [&on, id](const lineup::PlayerStatus&) {
      emit("status");
      succeed(id);
      on.status = nullptr;
      on.refused = nullptr;
    };
    on.refused = [id](const lineup::Error& error) { fail(id, error); };
    on.link = [](bool up) { emit("link", object({{"up", up}})); };
    on.invitations = [](const std::vector<lineup::Invitation>& invitations) {
      Value all = Value::list();
      for (const auto& each : invitations) all.add(object({{"party_id", each.party_id}, {"inviter_id", each.inviter_id}}));
      emit("invitations", object({{"invitations", all}}));
    };
    on.party = [](const std::optional<lineup::Party>& party) {
      emit("party", party ? showParty(*party).set("members", idsOf(party->members)) : object({{"party_id", ""}, {"members", Value::list()}}));
    };
    on.progress = [](const lineup::Ticket& ticket) { emit("progress", object({{"ticket_id", ticket.id}, {"state", apiName(ticket.state)}})); };
    on.ready_check = [this](const lineup::ReadyPrompt& prompt) {
      prompt_ = prompt;
      emit("ready_check", object({{"match_id", prompt.match_id}, {"seconds_left", std::chrono::duration<double>(prompt.time_left).count()}}));
    };
    if (command["no_prompt"].boolean()) on.ready_check = nullptr;
    on.ready_check_closed = [](lineup::Done) { emit("ready_check_closed"); };
    on.host_request = [](const lineup::HostRequest& request) { emit("host_request", object({{"match_id", request.match_id}})); };
    on.assignment = [](const lineup::PlayerAssignment& sent) { emit("assignment", showAssignment(sent)); };
    on.search_ended = [](const lineup::Ticket& ticket) {
      emit("search_ended", object({{"state", apiName(ticket.state)}, {"reason", ticket.last_event->reason}}));
    };
    on.result = [](const lineup::PlayerResult& result) {
      Value shown = object({{"match_id", result.match_id}, {"outcome", apiName(result.outcome)}});
      if (const auto& change = result.rating_change) shown.set("rating_before", change->before->rating).set("rating_after", change->after->rating);
      emit("result", shown);
    };
  }

  bool runPlayer(const std::string& verb, const Value& id, const Value& command) {
    if (verb == "measure_regions") {
      player_->measureRegions(reply<std::map<std::string, double>>(id, [](const auto& latency) { return object({{"latency", latency}}); }));
    } else if (verb == "find_match") {
      if (command["cancel_last"].boolean()) search_.cancel();
      lineup::SearchOptions options;
      if (const Value& latency = command["latency"]; !latency.keys().empty()) {
        options.details.emplace();
        for (const std::string& region : latency.keys()) options.details->latency[region] = latency[region].number();
      }
      search_ = player_->findMatch(texts(command["playlists"]), reply(id, showAssignment), options);
    } else if (verb == "cancel_search") {
      search_.cancel();
      succeed(id);
    } else if (verb == "accept") {
      prompt_.accept(reply<lineup::Done>(id));
    } else if (verb == "decline") {
      prompt_.decline(reply<lineup::Done>(id));
    } else if (verb == "create_party") {
      player_->createParty(reply(id, showParty));
    } else if (verb == "join_party") {
      player_->joinParty(command["party_id"].text(), reply(id, showParty));
    } else if (verb == "join_party_by_code") {
      player_->joinPartyByCode(command["code"].text(), reply(id, showParty));
    } else if (verb == "invite") {
      player_->invite(command["player_id"].text(), reply(id, showParty));
    } else if (verb == "leave_party") {
      player_->leaveParty(reply<lineup::Done>(id));
    } else if (verb == "create_join_code") {
      player_->createJoinCode(reply<lineup::Party>(id, [](const auto& party) { return object({{"code", party.join_code}}); }));
    } else if (verb == "start_private_match") {
      lineup::CreateMatchRequest request{command["playlist"].text()};
      request.map = command["map"].text();
      for (const Value& side : command["sides"].items()) request.sides.push_back({side["name"].text(), texts(side["player_ids"])});
      player_->startPrivateMatch(request, reply<lineup::Match>(id, [](const auto& match) { return object({{"match_id", match.id}}); }));
    } else if (verb == "report_host") {
      player_->reportHost(command["match_id"].text(), command["connection"].text(), reply<lineup::Match>(id));
    } else {
      return false;
    }
    return true;
  }

  lineup::Callback<std::shared_ptr<lineup::MatchHandle>> hold(const Value& id) {
    return [this, id](const Result<std::shared_ptr<lineup::MatchHandle>>& taken) {
      if (!taken) return fail(id, taken.error());
      match_ = *taken;
      match_->on().link = [](bool up) { emit("link", object({{"up", up}})); };
      match_->on().players_added = [](const std::vector<lineup::Seat>& seats) { emit("players_added", object({{"player_ids", idsOf(seats)}})); };
      match_->on().change = [](const lineup::Match& now) {
        emit("match_changed", object({{"player_ids", idsOf(now.departed)}, {"rated", now.sides[0].win_chance.has_value()}}));
      };
      match_->on().ended = [](const Result<lineup::Match>&) { emit("match_ended"); };
      Value sides = object();
      for (const lineup::Side& side : match_->match().sides) sides.set(side.name, idsOf(side.players));
      succeed(id, object({{"match_id", match_->match().id}, {"sides", sides}, {"rated", match_->match().sides[0].win_chance.has_value()}}));
    };
  }

  bool runServer(const std::string& verb, const Value& id, const Value& command) {
    if (verb == "take_match") {
      server_->takeMatch(command["credential"].text(), hold(id));
    } else if (verb == "next_match") {
      server_->nextMatch(command["address"].text(), hold(id));
    } else {
      return match_ && runMatch(verb, id, command);
    }
    return true;
  }

  bool runMatch(const std::string& verb, const Value& id, const Value& command) {
    if (verb == "check_join") {
      match_->checkJoin(command["player_id"].text(), command["join_token"].text(),
                        reply<lineup::Seat>(id, [](const auto& seat) { return object({{"side", seat.side}, {"rated", seat.rating.has_value()}}); }));
    } else if (verb == "report_leave") {
      match_->reportLeave(command["player_id"].text(), command["final"].boolean(), reply<lineup::Match>(id));
    } else if (verb == "start_backfill") {
      match_->startBackfill({}, reply<lineup::Match>(id));
    } else if (verb == "cancel_backfill") {
      match_->cancelBackfill(reply<lineup::Match>(id));
    } else if (verb == "end") {
      match_->end(reply<lineup::Match>(id));
    } else if (verb == "file_result") {
      std::map<std::string, int> places;
      for (const std::string& side : command["places"].keys()) places[side] = static_cast<int>(command["places"][side].number());
      match_->fileResult(places, reply<lineup::RateResultResponse>(id, [](const auto& filed) { return object({{"rated", filed.rated}}); }));
    } else {
      return false;
    }
    return true;
  }

  std::optional<lineup::PlayerClient> player_;
  lineup::SearchHandle search_;
  lineup::ReadyPrompt prompt_;
  std::optional<lineup::ServerClient> server_;
  std::shared_ptr<lineup::MatchHandle> match_;
};

}  // namespace

int main() {
  Driver driver;
  std::string input;
  for (;; driver.update()) {
    pollfd in{STDIN_FILENO, POLLIN, 0};
    if (poll(&in, 1, 5) <= 0) continue;
    char bytes[4096];
    const ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size <= 0) break;
    input.append(bytes, static_cast<std::size_t>(size));
    for (auto end = input.find('\n'); end != std::string::npos; end = input.find('\n')) {
      driver.run(Value::parse(input.substr(0, end)).value_or(Value()));
      input.erase(0, end + 1);
    }
  }
  driver.close();
}
