#include "lineup/server.h"

#include <algorithm>
#include <set>

#include "held_match.h"

namespace lineup {
namespace detail {
namespace {

void takeWith(const Link& link, const std::string& match_id, const std::string& credential, Handler<Taken> taken) {
  std::make_shared<HeldMatch>(std::make_shared<Link>(link.loop(), link.url(), credential), match_id)->take(std::move(taken));
}

}  // namespace

// StaticServer follows the matches that are given to one address.
class StaticServer : public std::enable_shared_from_this<StaticServer> {
 public:
  StaticServer(std::shared_ptr<Link> link, std::string address) : link_(std::move(link)), address_(std::move(address)) {}

  void next(Handler<Taken> done) {
    waiting_.push_back(std::move(done));
    if (!stream_) watch();
    serve();
  }

 private:
  struct Started {
    std::string id;
    std::string credential;
  };

  // watch reads from the oldest event that is kept, so that a restarted server finds the match that it has.
  void watch() {
    const auto self = shared_from_this();
    StreamHandlers handlers;
    handlers.event = [self](const Value& event) { self->hear(decode<ServerEvent>(event)); };
    handlers.done = [self](const Result<Done>& end) {
      self->stream_.reset();
      auto facts = end.error().metadata;
      // Events have been dropped, or their numbers have begun again.
      if (end.error().reason == reason::EventsExpired || facts["field"] == "after") return self->watch();
      const Taken error = end ? errorOf(204, "") : end.error();
      for (const auto& done : std::exchange(self->waiting_, {})) self->link_->loop()->post(done, error);
    };
    stream_ = link_->watch(encode(WatchServerRequest{address_}), std::move(handlers));
  }

  void hear(const ServerEvent& event) {
    const MatchState state = event.match ? event.match->state : MatchState::Unspecified;
    if (event.step == ServerEventStep::Offered && state == MatchState::Allocating) {
      offers_.insert(event.match_id);
    } else if (event.step == ServerEventStep::Started && state == MatchState::Running && seen_.insert(event.match_id).second) {
      started_.push_back({event.match_id, event.match->credential});
    } else if (event.step == ServerEventStep::Released) {
      offers_.erase(event.match_id);
      seen_.erase(event.match_id);
    }
    serve();
  }

  void serve() {
    if (waiting_.empty() || taking_) return;
    if (started_.empty()) {
      // An offer that has lapsed is refused, and the stream says what became of any other.
      for (const std::string& id : std::exchange(offers_, {})) link_->call(encode(ConfirmMatchRequest{id, address_}), [](const Result<Value>&) {});
      return;
    }
    taking_ = true;
    takeWith(*link_, started_.front().id, started_.front().credential, [self = shared_from_this()](const Taken& taken) { self->give(taken); });
  }

  void give(const Taken& taken) {
    taking_ = false;
    const std::string& why = taken.error().reason;
    const bool over = why == reason::WrongMatchState || why == reason::UnknownMatch;
    // A match that could not be read for an outage is kept for the next call, as is one that nobody waits for now.
    if (over || (!waiting_.empty() && why != reason::Unreachable)) started_.pop_front();
    if (!over && !waiting_.empty()) {
      link_->loop()->post(waiting_.front(), taken);
      waiting_.pop_front();
    }
    serve();
  }

  std::shared_ptr<Link> link_;
  std::string address_;
  std::optional<Subscription> stream_;
  std::deque<Handler<Taken>> waiting_;
  std::set<std::string> offers_;
  std::deque<Started> started_;
  std::set<std::string> seen_;
  bool taking_ = false;
};

class ServerState {
 public:
  std::shared_ptr<Link> link;
  std::map<std::string, std::shared_ptr<StaticServer>> addresses;
};

}  // namespace detail

ServerClient::ServerClient(std::shared_ptr<Transport> transport, std::string url, Credential credential, Options options)
    : state_(std::make_shared<detail::ServerState>()) {
  auto loop = std::make_shared<detail::Loop>(std::move(transport), options);
  state_->link = std::make_shared<detail::Link>(std::move(loop), std::move(url), std::move(credential));
}

ServerClient::~ServerClient() { state_->link->loop()->discard(); }

// The copy keeps the loop alive if a callback destroys the client.
void ServerClient::update() { std::shared_ptr(state_->link->loop())->update(); }
void ServerClient::close() { state_->link->loop()->close(); }
Calls ServerClient::calls() const { return Calls(state_->link); }

void ServerClient::takeMatch(const std::string& match_credential, Callback<std::shared_ptr<MatchHandle>> done) {
  const auto give = [loop = state_->link->loop(), done = std::move(done)](const detail::Taken& taken) { loop->post(done, taken); };
  const std::string prefix = "match.";
  const auto end_of_id = match_credential.find('.', prefix.size() + 1);
  if (match_credential.rfind(prefix, 0) != 0 || end_of_id == std::string::npos) {
    return give(Error{Code::InvalidArgument, reason::InvalidCredential, "a match's credential has the form match.<id>.<secret>"});
  }
  detail::takeWith(*state_->link, match_credential.substr(prefix.size(), end_of_id - prefix.size()), match_credential, give);
}

void ServerClient::nextMatch(const std::string& address, Callback<std::shared_ptr<MatchHandle>> done) {
  auto& server = state_->addresses[address];
  if (!server) server = std::make_shared<detail::StaticServer>(state_->link, address);
  server->next(std::move(done));
}

}  // namespace lineup
