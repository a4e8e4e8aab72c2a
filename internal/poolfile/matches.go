package poolfile

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
)

type matchLine struct {
	Anchor  string     `json:"anchor"`
	Region  string     `json:"region"`
	Sides   [][]string `json:"sides"`
	Quality float64    `json:"quality"`
	// SideNames is there when the playlist names its teams, and Bots when the match has any. Both follow Sides.
	SideNames []string `json:"side_names,omitempty"`
	Bots      []int    `json:"bots,omitempty"`
}

// WriteMatches writes one line for each proposal.
func WriteMatches(out io.Writer, p *playlist.Playlist, proposals []mmf.Proposal) error {
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	named := slices.ContainsFunc(p.Teams, func(group playlist.TeamGroup) bool { return group.Name != "team" })
	for _, proposal := range proposals {
		line := matchLine{Anchor: proposal.Anchor.ID, Region: proposal.Region, Quality: proposal.Quality}
		hasBots := slices.ContainsFunc(proposal.Sides, func(side mmf.Side) bool { return side.Bots > 0 })
		for _, side := range proposal.Sides {
			ids := make([]string, len(side.Tickets))
			for i, t := range side.Tickets {
				ids[i] = t.ID
			}
			line.Sides = append(line.Sides, ids)
			if named {
				line.SideNames = append(line.SideNames, side.Name)
			}
			if hasBots {
				line.Bots = append(line.Bots, side.Bots)
			}
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
