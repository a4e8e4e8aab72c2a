package poolfile

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

type matchLine struct {
	Anchor  string     `json:"anchor"`
	Region  string     `json:"region"`
	Sides   [][]string `json:"sides"`
	Quality float64    `json:"quality"`
	// SideNames is there when the playlist names its teams, and Bots when the match has any. Both follow Sides.
	SideNames []string `json:"side_names,omitempty"`
	Bots      []int    `json:"bots,omitempty"`
	// Roles has each player's, when the playlist has any.
	Roles map[string]string `json:"roles,omitempty"`
}

// WriteMatches writes one line for each proposal of a pass.
func WriteMatches(out io.Writer, pass mmf.Pass, proposals []mmf.Proposal) error {
	p := pass.Playlist
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	named := slices.ContainsFunc(p.Teams, func(group playlist.TeamGroup) bool { return group.Name != "team" })
	for _, proposal := range proposals {
		roles, err := rules.Roles(p, proposal, pass.Now)
		if err != nil {
			return fmt.Errorf("the match of ticket %q: %w", proposal.Anchor.ID, err)
		}
		line := matchLine{Anchor: proposal.Anchor.ID, Region: proposal.Region, Quality: proposal.Quality, Roles: roles}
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
