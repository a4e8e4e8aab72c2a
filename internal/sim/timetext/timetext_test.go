package timetext

import (
	"testing"
	"time"

	"github.com/lineup-mm/lineup/api/playlist"
)

func TestDurationsAreWrittenAsTheyAreRead(t *testing.T) {
	for short, days := range map[string]string{
		"0s": "0s", "500ms": "500ms", "10s": "10s", "10m": "10m", "1m30s": "1m30s", "1h": "1h", "10h10m": "10h10m", "1h5s": "1h5s", "1h0.5s": "1h0.5s",
		"24h": "1d", "336h": "14d", "36h": "1d12h", "48h20m": "2d20m",
	} {
		d, err := time.ParseDuration(short)
		if err != nil || Short(d) != short || Days(d) != days {
			t.Errorf("got %s, %s and %v, want %s and %s", Short(d), Days(d), err, short, days)
		}
		if p, err := playlist.Decode([]byte("{id: p, teams: {count: 2, size: 1}, no_rematch: " + days + "}")); err != nil || p.NoRematch != d {
			t.Errorf("the config does not read %s as %v: %v", days, d, err)
		}
	}
}
