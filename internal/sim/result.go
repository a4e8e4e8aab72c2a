package sim

// Result is what a run measured. Times are in seconds, spreads in rating points and latencies in milliseconds.
// A figure with nothing to measure is zero. The JSON keys are those of `lineup simulate --json`.
type Result struct {
	Tally
	// Refused tickets never entered the queue, and are in no other figure.
	Refused Refused `json:"refused"`

	Matches           int `json:"matches"`
	ShortHanded       int `json:"short_handed_matches"`
	FailedReadyChecks int `json:"failed_ready_checks"`
	// IllegalProposals broke a hard rule, and FirstIllegal says which the first of them broke.
	IllegalProposals int    `json:"illegal_proposals"`
	FirstIllegal     string `json:"first_illegal,omitempty"`
	// OutOfReach has, by cause, the share of the run in which the playlist's target wait could not be met.
	OutOfReach map[string]float64 `json:"target_out_of_reach,omitempty"`

	// A match's spread is its highest ticket rating less its lowest.
	MeanSpread float64 `json:"mean_spread"`
	P95Spread  float64 `json:"p95_spread"`
	// A match's gap is the mean rating of its strongest side less that of its weakest.
	MeanGap float64 `json:"mean_gap"`
	// TrueSkill is nil for a recording, whose players' true skill nobody knows.
	*TrueSkill
	// A match's win chance is that of its strongest side against its weakest, by true skill, or by a recording's ratings.
	// Its quality goes by ratings.
	MeanWinChance float64 `json:"mean_win_chance"`
	P95WinChance  float64 `json:"p95_win_chance"`
	MeanQuality   float64 `json:"mean_quality"`
	// Latencies are each matched player's, to the match's region.
	MeanLatency float64 `json:"mean_latency"`
	P95Latency  float64 `json:"p95_latency"`

	ByRating    []Group `json:"by_rating"`
	ByPartySize []Group `json:"by_party_size"`
	ByRegion    []Group `json:"by_region"`
	// ByRole goes by a solo player's first choice.
	ByRole      []Group       `json:"by_role,omitempty"`
	Convergence []Convergence `json:"convergence,omitempty"`
	Smurfs      *Placement    `json:"smurfs,omitempty"`
	Timeline    []Period      `json:"timeline"`

	// Percentiles are for charts. Each has the 0th to the 100th, or is empty.
	WaitPercentiles, SpreadPercentiles, WinChancePercentiles, LatencyPercentiles []float64 `json:"-"`
	// Slices are for comparing runs.
	Slices RunSlices `json:"-"`
}

// TrueSkill is the spread and the gap again, with each ticket's mean true skill in place of its rating.
// They are what players feel, and are far above the ratings' own while those are wrong.
type TrueSkill struct {
	MeanTrueSpread        float64   `json:"mean_true_spread"`
	P95TrueSpread         float64   `json:"p95_true_spread"`
	MeanTrueGap           float64   `json:"mean_true_gap"`
	TrueSpreadPercentiles []float64 `json:"-"`
}

// Tally counts some tickets by their fate, and sums up their waits. Every ticket's wait counts, however it ended,
// so that a function gains nothing by leaving the awkward ones in the queue.
type Tally struct {
	Tickets int `json:"tickets"`
	Matched int `json:"matched"`
	// MatchedElsewhere were in another playlist too, which matched them first.
	MatchedElsewhere int `json:"matched_elsewhere,omitempty"`
	GaveUp           int `json:"gave_up"`
	TimedOut         int `json:"timed_out"`
	Declined         int `json:"declined"`
	StillWaiting     int `json:"still_waiting"`

	MeanWait float64 `json:"mean_wait"`
	P50Wait  float64 `json:"p50_wait"`
	P95Wait  float64 `json:"p95_wait"`
	P99Wait  float64 `json:"p99_wait"`
	MaxWait  float64 `json:"max_wait"`
	// LongestStillWaiting is the wait so far of the oldest ticket left at the end.
	LongestStillWaiting float64 `json:"longest_still_waiting"`
}

// Lost is the share of the tickets that gave up or timed out.
func (t Tally) Lost() float64 { return float64(t.GaveUp+t.TimedOut) / float64(max(t.Tickets, 1)) }

// Group is the tickets of one rating band, party size, region or role.
type Group struct {
	Name string `json:"name"`
	// Order sorts groups of one kind, before their names do.
	Order int `json:"-"`
	Tally
	// MeanSpread is over the group's matched tickets.
	MeanSpread float64      `json:"mean_spread"`
	Slices     TicketSlices `json:"-"`
}

// Convergence is how well ratings know the players who began as newcomers, after so many games.
type Convergence struct {
	Games   int `json:"games"`
	Players int `json:"players"`
	// Error is the standard deviation of rating less true skill. A shift that everybody shares does no harm, and is not in it.
	Error       float64 `json:"error"`
	Correlation float64 `json:"correlation"`
	// Deviation is the mean of what Glicko-2 takes the error to be.
	Deviation float64 `json:"deviation"`
	// WithinTwoDeviations is the share of the players whose rating is that near the right one. Honest deviations make it about 0.95.
	WithinTwoDeviations float64 `json:"within_two_deviations"`
}

// Placement is how long smurfs take to place, and what they cost the others until then.
// A smurf is placed by the first game that leaves their rating at most Within points short of the right one.
type Placement struct {
	Players int     `json:"players"`
	Skill   float64 `json:"skill"`
	Within  float64 `json:"within"`
	Placed  int     `json:"placed"`
	// Unseen smurfs never queued.
	Unseen int `json:"unseen"`
	// Percentiles are over all the smurfs. One that too few placed to reach is zero, and is left out of the JSON.
	// A time runs from the smurf's first ticket to the end of that game.
	P50Games float64 `json:"p50_games,omitempty"`
	P90Games float64 `json:"p90_games,omitempty"`
	P50Time  float64 `json:"p50_time,omitempty"`
	P90Time  float64 `json:"p90_time,omitempty"`
	// These are means at the end of the run, over the smurfs who queued and did not place.
	UnplacedGames     float64 `json:"unplaced_games"`
	UnplacedShortfall float64 `json:"unplaced_shortfall"`
	// WinRate is the share of opposing sides that smurfs beat until they placed, and MatchShare that of the matches with such a smurf.
	WinRate    float64 `json:"win_rate"`
	MatchShare float64 `json:"match_share"`
	// Games is what each placed smurf took, in ascending order. It is for charts.
	Games []float64 `json:"-"`
}

// Period is one slice of a run. Its waits are those of the tickets that arrived in it.
type Period struct {
	Start      float64 `json:"start"`
	Tickets    int     `json:"tickets"`
	Matches    int     `json:"matches"`
	MeanQueue  float64 `json:"mean_queue"`
	MeanWait   float64 `json:"mean_wait"`
	P95Wait    float64 `json:"p95_wait"`
	MeanSpread float64 `json:"mean_spread"`
}
