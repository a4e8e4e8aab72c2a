-- docs/archive.md describes these tables. A file that has been released never changes: add another.
-- Both databases take the same words. Each `record` column is a protobuf message for Lineup's own reads.

CREATE TABLE matches (
  id text NOT NULL,
  playlist text NOT NULL,
  state text NOT NULL,
  reason text NOT NULL,
  region text,
  map text,
  match_on text,
  quality double precision,
  bots integer NOT NULL,
  private boolean NOT NULL DEFAULT false,
  created_at timestamptz,
  started_at timestamptz,
  ended_at timestamptz NOT NULL,
  record bytea NOT NULL,
  PRIMARY KEY (id, playlist)
);
CREATE INDEX matches_by_end ON matches (ended_at);
CREATE INDEX matches_found ON matches (playlist, ended_at, id) WHERE created_at IS NOT NULL AND private = false;

CREATE TABLE match_players (
  match_id text NOT NULL,
  playlist text NOT NULL,
  player_id text NOT NULL,
  ended_at timestamptz NOT NULL,
  side text,
  role text,
  ticket_id text,
  party_id text,
  state text,
  backfilled boolean NOT NULL,
  at_fault boolean NOT NULL,
  waited_seconds double precision,
  rating double precision,
  deviation double precision,
  tier text,
  win_chance double precision,
  PRIMARY KEY (match_id, playlist, player_id)
);
CREATE INDEX match_players_by_player ON match_players (player_id, ended_at, match_id, playlist);

CREATE TABLE presence (
  match_id text NOT NULL,
  playlist text NOT NULL,
  number bigint NOT NULL,
  player_id text NOT NULL,
  at timestamptz NOT NULL,
  step text NOT NULL,
  reason text NOT NULL,
  PRIMARY KEY (match_id, playlist, number, player_id)
);

CREATE TABLE results (
  match_id text NOT NULL,
  playlist text NOT NULL,
  revision bigint NOT NULL,
  filed_at timestamptz NOT NULL,
  season integer NOT NULL,
  mode text,
  unrated_reason text,
  voided_at timestamptz,
  record bytea NOT NULL,
  PRIMARY KEY (match_id, playlist, revision)
);

CREATE TABLE result_players (
  match_id text NOT NULL,
  playlist text NOT NULL,
  revision bigint NOT NULL,
  player_id text NOT NULL,
  side integer NOT NULL,
  place integer NOT NULL,
  participation double precision,
  leaver boolean NOT NULL,
  score double precision,
  PRIMARY KEY (match_id, playlist, revision, player_id)
);

CREATE TABLE corrections (
  match_id text NOT NULL,
  playlist text NOT NULL,
  revision bigint NOT NULL,
  kind text NOT NULL,
  at timestamptz NOT NULL,
  reason text,
  record bytea NOT NULL,
  PRIMARY KEY (match_id, playlist, revision, kind, at)
);

CREATE TABLE rating_changes (
  match_id text NOT NULL,
  playlist text NOT NULL,
  revision bigint NOT NULL,
  kind text NOT NULL,
  player_id text NOT NULL,
  at timestamptz NOT NULL,
  season integer NOT NULL,
  rating_before double precision,
  rating_after double precision,
  deviation_before double precision,
  deviation_after double precision,
  shown_before double precision,
  shown_after double precision,
  tier_before text,
  tier_after text,
  PRIMARY KEY (match_id, playlist, revision, kind, player_id)
);

CREATE TABLE tickets (
  id text NOT NULL,
  player_id text NOT NULL,
  choice integer NOT NULL,
  playlist text NOT NULL,
  party_id text,
  party_size integer NOT NULL,
  region text,
  rating double precision,
  tier text,
  queued_at timestamptz NOT NULL,
  ended_at timestamptz NOT NULL,
  state text NOT NULL,
  reason text NOT NULL,
  match_id text,
  at_fault boolean NOT NULL,
  record bytea NOT NULL,
  PRIMARY KEY (player_id, ended_at, id, choice)
);
CREATE INDEX tickets_by_end ON tickets (ended_at);
CREATE INDEX tickets_by_id ON tickets (id) WHERE choice = 1;

CREATE TABLE cooldowns (
  player_id text NOT NULL,
  at timestamptz NOT NULL,
  until timestamptz NOT NULL,
  reason text NOT NULL,
  match_id text,
  PRIMARY KEY (player_id, at)
);
CREATE INDEX cooldowns_by_time ON cooldowns (at);

CREATE TABLE acts (
  at timestamptz NOT NULL,
  id text NOT NULL,
  operator text NOT NULL,
  action text NOT NULL,
  reason text,
  playlist text,
  region text,
  player_id text,
  match_id text,
  details text NOT NULL,
  PRIMARY KEY (at, id)
);
CREATE INDEX acts_by_player ON acts (player_id, at, id);

CREATE TABLE receipts (
  playlist text NOT NULL,
  match_id text NOT NULL,
  move_id bigint NOT NULL,
  receipt bytea NOT NULL,
  PRIMARY KEY (playlist, match_id, move_id)
);

CREATE TABLE receipt_moves (
  playlist text NOT NULL,
  id bigint NOT NULL,
  line bigint NOT NULL,
  number bigint NOT NULL,
  holds boolean NOT NULL,
  PRIMARY KEY (playlist, id)
);
CREATE UNIQUE INDEX receipt_moves_by_number ON receipt_moves (playlist, line, number) WHERE holds;
