// These test what is this language's own, over a transport and a clock that the test works by hand.
#include <clocale>
#include <cmath>
#include <cstdio>

// Unreal, Windows and X11 have these macros, so a header that used one of the names would not compile.
#define check(condition) 0 0
#define verify(condition) 0 0
#define ensure(condition) 0 0
#define TEXT(text) 0 0
#define ERROR 0 0
#define DELETE 0 0
#define VOID 0 0
#define GetMessage 0 0
#define GetObject 0 0
#define SendMessage 0 0
#define interface 0 0
#define near 0 0
#define far 0 0
#define small 0 0
#define None 0 0
#define Status 0 0
#define Success 0 0

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// The standard headers come first, as they cannot bear these two.
#define min(a, b) 0 0
#define max(a, b) 0 0

#include <lineup/curl_transport.h>
#include <lineup/player.h>
#include <lineup/server.h>

#undef min
#undef max

#include "../src/sse.h"

namespace {

using namespace lineup;
using namespace std::chrono_literals;

int failures = 0;

#define EXPECT(condition) ((condition) ? void() : (void)(failures++, std::printf("unit.cpp:%d: %s\n", __LINE__, #condition)))

// Network keeps each request, and gives it whatever the test puts in its reply.
class Network : public Transport {
 public:
  struct Sent {
    HttpRequest request;
    HttpProgress reply{};
    bool open = true;
  };

  std::unique_ptr<HttpExchange> begin(const HttpRequest& request) override {
    sent.push_back(std::make_shared<Sent>(Sent{request}));
    return std::make_unique<Exchange>(sent.back());
  }
  std::chrono::steady_clock::time_point now() override { return time; }

  // waiting returns the open request whose method and URL begin so.
  Sent* waiting(const std::string& start) const {
    for (const auto& each : sent) {
      if (each->open && (each->request.method + " " + each->request.url.substr(std::string("http://lineup").size())).rfind(start, 0) == 0) return each.get();
    }
    return nullptr;
  }

  std::vector<std::shared_ptr<Sent>> sent;
  std::chrono::steady_clock::time_point time;

 private:
  struct Exchange : HttpExchange {
    explicit Exchange(std::shared_ptr<Sent> of) : sent(std::move(of)) {}
    ~Exchange() override { sent->open = false; }
    HttpProgress poll() override { return std::exchange(sent->reply, {sent->reply.status}); }
    std::shared_ptr<Sent> sent;
  };
};

struct Rig {
  void pump(std::chrono::milliseconds time = 40ms) {
    for (; time > 0ms; time -= 10ms) {
      network->time += 10ms;
      if (player) player->update();
      if (server) server->update();
    }
  }

  // answer returns the request that it answered.
  HttpRequest answer(const std::string& start, const std::string& body, int status = 200, bool finished = true) {
    pump();
    Network::Sent* sent = network->waiting(start);
    if (!sent) {
      failures++;
      std::printf("nothing waits for %s\n", start.c_str());
      return {};
    }
    sent->reply = {status, body, finished};
    pump();
    return sent->request;
  }

  void tell(const std::string& changes, const std::string& status) {
    answer("GET /v1/players/fox/events", R"(data: {"cursor":"c","at":"2026-12-25T10:39:10Z","changes":[)" + changes + R"(],"status":)" + status + "}\n\n", 200, false);
  }

  void signIn(Credential credential = {}) { player = std::make_unique<PlayerClient>(network, "http://lineup/", "fox", std::move(credential)); }

  std::shared_ptr<MatchHandle> take() {
    server = std::make_unique<ServerClient>(network, "http://lineup");
    std::shared_ptr<MatchHandle> match;
    server->takeMatch("match.m.secret\n", [&match](const auto& taken) { match = *taken; });
    const auto request = answer("GET /v1/matches/m", R"({"id":"m","state":"RUNNING","sides":[{"name":"red","players":[{"id":"fox"}]}],"last_event":{"number":3}})");
    EXPECT(request.headers.back().second == "Bearer match.m.secret");
    return match;
  }

  std::shared_ptr<Network> network = std::make_shared<Network>();
  std::unique_ptr<PlayerClient> player;
  std::unique_ptr<ServerClient> server;
};

void eventsAreReadAtAnySplit() {
  const std::string text = ": open\n\nid: 1\ndata: one\n\nevent: error\r\ndata:t\xC3\xA9\r\ndata: wo\r\n\r\ndata: three\r\rdata: cut";
  for (std::size_t i = 0; i <= text.size(); i++) {
    for (std::size_t j = i; j <= text.size(); j++) {
      detail::SseParser parser;
      std::string read;
      for (const std::string& part : {text.substr(0, i), text.substr(i, j - i), text.substr(j)}) {
        for (const auto& event : parser.feed(part)) read += event.name + "=" + event.data + ";";
      }
      EXPECT(read == "=one;error=t\xC3\xA9\nwo;=three;");
    }
  }
}

void repliesAreReadTolerantly() {
  Rig rig;
  rig.signIn();
  Ticket ticket;
  rig.player->calls().getTicket({"a/b é"}, [&](const Result<Ticket>& reply) { ticket = *reply; });
  rig.answer("GET /v1/tickets/a%2Fb%20%C3%A9", R"({"id":"t","new":[{}],"state":"NEWER","players":7,"party_id":null,"private":true,
    "queued_at":"2024-02-29T23:59:58.123456789Z","last_event":{"number":1e99,"reason":"NEW","searches":[{"window":0.25,"estimated_wait":"12.400s"}]}})");
  EXPECT(ticket.id == "t" && ticket.state == TicketState::Unspecified && ticket.players.empty() && ticket.is_private);
  EXPECT(ticket.queued_at == Timestamp(1'709'251'198'123'456us));
  const TicketEvent event = ticket.last_event.value_or(TicketEvent{});
  EXPECT(event.reason == "NEW" && event.searches.size() == 1);
  for (const Search& search : event.searches) EXPECT(search.window == 0.25 && !search.rating && search.estimated_wait == 12400ms);
  for (const std::string& bad : {std::string(), std::string("{"), std::string("\"\xFF\""), std::string("1e999"), std::string(100'000, '[')}) EXPECT(!Value::parse(bad));
}

void requestsHaveOnlyWhatIsSet() {
  Rig rig;
  rig.signIn();
  rig.player->calls().getRatings({"..", {"a&b", "c"}}, {});
  EXPECT(rig.answer("GET /v1/playlists", "{}").url == "http://lineup/v1/playlists/%2E%2E/ratings?player_ids=a%26b&player_ids=c");
  rig.player->calls().getRank({"duel", "fox", 0, 1'000'000}, {});
  EXPECT(rig.answer("GET /v1/playlists", "{}").url == "http://lineup/v1/playlists/duel/leaderboard/fox?around=0&season=1000000");
  Player details;
  details.latency = {{"eu", 1031.5}};
  details.attributes = {{"mode", "ctf"}, {"level", 0}};
  rig.player->setDetails(details);
  rig.player->createParty();
  EXPECT(rig.answer("POST /v1/parties", "{}").body == R"({"player":{"attributes":{"level":0,"mode":"ctf"},"id":"fox","latency":{"eu":1031.5}}})");
}

void badInputIsNamedAndNotSent() {
  Rig rig;
  rig.signIn();
  std::string said;
  const Callback<Party> note = [&](const Result<Party>& reply) { said += reply.error().message + ";"; };
  rig.player->joinPartyByCode("caf\xE9", note);
  rig.player->joinParty("", note);
  Player details;
  details.latency = {{"eu", std::nan("")}};
  rig.player->setDetails(details);
  rig.player->createParty(note);
  rig.pump();
  EXPECT(said == "code: is not UTF-8;id: is required;player.latency.eu: is not a finite number;");
  EXPECT(rig.network->sent.size() == 1);

  rig.signIn("secret\r\nX: y");
  rig.player->on().refused = [&](const Error& error) { said = error.reason; };
  rig.pump();
  EXPECT(said == reason::InvalidCredential && rig.network->sent.size() == 1);
}

void retriesWaitAndThenGiveUp() {
  Rig rig;
  rig.signIn();
  std::string why;
  rig.player->calls().createTicket({{"duel"}}, [&](const Result<Ticket>& reply) { why = reply.error().reason; });
  const auto first = rig.answer("POST", R"({"code":8,"reason":"RATE_LIMITED","metadata":{"retry_after":"3"}})", 429);
  rig.pump(2900ms);
  EXPECT(!rig.network->waiting("POST"));
  rig.pump(300ms);
  EXPECT(rig.answer("POST", "<html>", 502).body == first.body && first.body.find("request_id") != std::string::npos);
  // The game's own stall uses up none of its patience.
  rig.network->time += 10min;
  rig.pump(50s);
  EXPECT(why.empty());
  rig.pump(7s);
  EXPECT(why == reason::Unreachable && !rig.network->waiting("POST"));
}

void callsShareOneAskForAToken() {
  Rig rig;
  std::vector<Credential::Reply> asks;
  rig.signIn(Credential([&](const Credential::Reply& give) { asks.push_back(give); }));
  std::string why;
  rig.player->createParty([&](const Result<Party>& reply) { why = reply.error().reason; });
  const auto give = [&](std::size_t count, const std::optional<std::string>& token) {
    rig.pump(1s);
    EXPECT(asks.size() == count);
    asks.back()(token);
  };
  const std::string expired = R"({"code":16,"reason":"TOKEN_EXPIRED"})";
  give(1, "old");
  rig.answer("POST", expired, 401);
  rig.answer("GET", expired, 401);
  give(2, std::nullopt);
  give(3, "new");
  rig.pump(1s);
  EXPECT(rig.answer("POST", expired, 401).headers.back().second == "Bearer new");
  EXPECT(why == reason::TokenExpired && asks.size() == 3);
}

void closingFailsCallsInTheNextUpdate() {
  Rig rig;
  rig.signIn();
  std::string why;
  rig.player->createParty([&](const Result<Party>& reply) { why += reply.error().reason; });
  rig.player->findMatch({"duel"}, [&](const SearchOutcome& outcome) { why += outcome.error().reason; });
  rig.pump();
  rig.player->close();
  EXPECT(why.empty() && !rig.network->waiting(""));
  rig.player->update();
  EXPECT(why == "CLOSEDCLOSED");

  int tries = 0;
  Callback<Party> again = [&](const Result<Party>&) {
    tries++;
    rig.player->update();
    rig.player->createParty(again);
  };
  rig.player->createParty(again);
  rig.player->update();
  EXPECT(tries == 1);
  rig.player.reset();
  EXPECT(tries == 1 && rig.network.use_count() == 1);
}

void aCallbackMayDestroyItsClient() {
  Rig rig;
  rig.signIn();
  bool late = false;
  rig.player->findMatch({"duel"}, [&](const SearchOutcome&) { late = true; });
  rig.player->on().status = [&](const PlayerStatus&) { rig.player.reset(); };
  rig.player->on().party = [&](const std::optional<Party>&) { late = true; };
  rig.tell(R"("PARTY")", "{}");
  EXPECT(!rig.player && !late && !rig.network->waiting("") && rig.network.use_count() == 1);
}

#ifdef __cpp_exceptions
void aCallbackMayThrow() {
  Rig rig;
  rig.signIn();
  std::string heard;
  rig.player->on().status = [](const PlayerStatus&) { throw 1; };
  rig.player->on().party = [&](const std::optional<Party>&) { heard += "party"; };
  try {
    rig.tell(R"("PARTY")", "{}");
  } catch (int) {
    heard += "thrown ";
  }
  rig.pump();
  EXPECT(heard == "thrown party" && rig.network->waiting("GET"));
}
#endif

void aCallbackMayCancelItsStream() {
  Rig rig;
  rig.signIn();
  int heard = 0;
  Subscription watching;
  watching = rig.player->calls().watchTicket({"t"}, [&](const TicketEvent& event) {
    heard++;
    if (event.number == 2) watching.cancel();
  }, {});
  rig.answer("GET /v1/tickets/t/events", "data: {\"number\":1}\n\n");
  rig.pump(300ms);
  rig.answer("GET /v1/tickets/t/events?after=1", "data: {\"number\":1}\n\ndata: {\"number\":2}\n\ndata: {\"number\":3}\n\n", 200, false);
  EXPECT(heard == 2 && !rig.network->waiting("GET /v1/tickets"));
}

void aSearchWithNoPromptAccepts() {
  Rig rig;
  rig.signIn();
  const std::string ticket = R"({"id":"t","state":"ACCEPTING","queued_at":"2026-12-25T10:39:00Z"})";
  const std::string status = R"({"ticket":)" + ticket + R"(,"ready_check":{"id":"t-2","match_id":"m","must_answer":true}})";
  rig.tell(R"("TICKET","READY_CHECK")", status);
  EXPECT(!rig.network->waiting("POST"));
  rig.player->findMatch({"duel"}, {});
  rig.pump();
  rig.network->sent.back()->reply = {200, status, true};
  rig.answer("POST /v1/matches/m/accept", "{}");
}

void aSearchMayFollowOneThatIsCancelled() {
  Rig rig;
  rig.signIn();
  std::string why;
  const Handler<SearchOutcome> note = [&](const SearchOutcome& outcome) {
    why += outcome.error().reason + (outcome.ended_ticket ? " " + outcome.ended_ticket->id : "") + ";";
  };
  const auto queue = [&] {
    rig.pump();
    rig.network->sent.back()->reply = {200, "{}", true};
    rig.pump();
  };
  rig.pump();
  const SearchHandle first = rig.player->findMatch({"duel"}, note);
  rig.player->findMatch({"duel"}, note);
  queue();
  first.cancel();
  rig.player->findMatch({"trio"}, note);
  rig.answer("POST /v1/tickets", R"({"id":"t","state":"SEARCHING"})");
  rig.answer("DELETE /v1/tickets/t?player_id=fox", R"({"id":"t","state":"CANCELLED","last_event":{"reason":"PLAYER_CANCELLED"}})");
  EXPECT(why == "ALREADY_QUEUED;PLAYER_CANCELLED t;");
  queue();
  EXPECT(rig.answer("POST /v1/tickets", "{}").body.find("trio") != std::string::npos);
}

void aResultWaitsForEarlierCalls() {
  Rig rig;
  auto match = rig.take();
  match->reportLeave("fox", false);
  match->checkJoin("fox", "token", {});
  bool rated = false;
  ResultDetails details;
  details.players.push_back({"fox", std::nullopt, false, 0.0});
  match->fileResult({{"red", 1}}, [&](const Result<RateResultResponse>& reply) { rated = reply->rated; }, details);
  match.reset();
  rig.answer("POST /v1/matches/m/leave", "", 503);
  EXPECT(!rig.network->waiting(""));
  rig.pump(300ms);
  rig.answer("POST /v1/matches/m/leave", "{}");
  EXPECT(!rig.network->waiting("POST /v1/results"));
  rig.answer("POST /v1/matches/m/join", "{}");
  rig.pump(3min);
  while (!rig.network->waiting("POST") && rig.network->time.time_since_epoch() < 4min) rig.pump();
  EXPECT(rig.answer("POST /v1/results", R"({"rated":true})").body == R"({"match_id":"m","sides":[{"name":"red","place":1,"players":[{"id":"fox","score":0}]}]})");
  EXPECT(rated);
}

void aMatchOutlivesExpiredEventsAndThenLetsGo() {
  Rig rig;
  auto match = rig.take();
  std::string added;
  match->on().players_added = [&added, match](const std::vector<Seat>& seats) {
    for (const Seat& seat : seats) added += seat.id;
  };
  const std::weak_ptr<MatchHandle> held = std::exchange(match, nullptr);
  rig.answer("GET /v1/matches/m/events?after=3", R"({"code":11,"reason":"EVENTS_EXPIRED"})", 400);
  rig.answer("GET /v1/matches/m", R"({"id":"m","state":"RUNNING","sides":[{"players":[{"id":"fox"},{"id":"owl"}]}],"last_event":{"number":400}})");
  EXPECT(added == "owl");
  rig.answer("GET /v1/matches/m/events?after=400", "data: {\"number\":401}\n\n");
  rig.answer("GET /v1/matches/m", R"({"id":"m","state":"ENDED","ended_at":"2026-12-25T10:39:00Z"})");
  rig.pump(1s);
  EXPECT(held.expired() && !rig.network->waiting(""));
}

void withoutUdpRegionsArePingedOverHttp() {
  Rig rig;
  rig.signIn("token");
  std::map<std::string, double> latencies;
  rig.player->measureRegions([&](const auto& measured) { latencies = *measured; });
  rig.answer("GET /v1/regions", R"({"regions":[{"id":"eu","ping_udp":"eu:1","ping_url":"http://lineup/eu"},{"id":"us","ping_url":"http://lineup/us"},{"id":"ap"}]})");
  rig.pump(200ms);
  for (int i = 0; i < 4; i++) EXPECT(rig.answer("GET /eu", "", 204).headers.empty());
  rig.pump(4s);
  rig.network->sent.back()->reply = {200, "{}", true};
  rig.pump();
  EXPECT(latencies.size() == 1 && latencies["eu"] == 80 && !rig.network->waiting("GET /us"));
}

}  // namespace

int main() {
  // A game may have set any locale.
  std::printf("the decimal point is %s\n", std::setlocale(LC_ALL, "") ? std::localeconv()->decimal_point : "none");  // NOLINT(concurrency-mt-unsafe)
  eventsAreReadAtAnySplit();
  repliesAreReadTolerantly();
  requestsHaveOnlyWhatIsSet();
  badInputIsNamedAndNotSent();
  retriesWaitAndThenGiveUp();
  callsShareOneAskForAToken();
  closingFailsCallsInTheNextUpdate();
  aCallbackMayDestroyItsClient();
#ifdef __cpp_exceptions
  aCallbackMayThrow();
#endif
  aCallbackMayCancelItsStream();
  aSearchWithNoPromptAccepts();
  aSearchMayFollowOneThatIsCancelled();
  aResultWaitsForEarlierCalls();
  aMatchOutlivesExpiredEventsAndThenLetsGo();
  withoutUdpRegionsArePingedOverHttp();
  return failures == 0 ? 0 : 1;
}
