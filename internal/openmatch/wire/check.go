package wire

import (
	"errors"
	"fmt"
	"math"

	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// checkTicket holds a ticket to what package mmf promises a function.
func checkTicket(ticket *mmf.Ticket) error {
	if ticket.ID == "" || len(ticket.Players) == 0 {
		return errors.New("it needs an id and at least one player")
	}
	if ticket.QueuedAt.IsZero() || ticket.QueuedAt.Unix() > lastUnixSecond {
		return errors.New("it has no valid queue time")
	}
	for i := range ticket.Players {
		player := &ticket.Players[i]
		if err := checkPlayer(player); err != nil {
			return fmt.Errorf("player %q: %w", player.ID, err)
		}
		for before := range i {
			if ticket.Players[before].ID == player.ID {
				return fmt.Errorf("player %q is on it twice", player.ID)
			}
		}
	}
	return nil
}

func checkPlayer(player *mmf.Player) error {
	switch {
	case player.ID == "":
		return errors.New("the id is empty")
	case !finite(player.Rating):
		return fmt.Errorf("the rating is %v", player.Rating)
	case !finite(player.Deviation) || player.Deviation < 0:
		return fmt.Errorf("the deviation is %v", player.Deviation)
	}
	for i, ping := range player.Latency {
		if !finite(ping.Millis) || ping.Millis < 0 {
			return fmt.Errorf("the latency to %q is %v", ping.Region, ping.Millis)
		}
		if ping.Region == "" || i > 0 && ping.Region == player.Latency[i-1].Region {
			return fmt.Errorf("region %q is empty or repeated", ping.Region)
		}
	}
	for name, attribute := range player.Attributes {
		allFinite := finite(attribute.Number)
		for _, number := range attribute.Numbers {
			allFinite = allFinite && finite(number)
		}
		if !allFinite {
			return fmt.Errorf("attribute %q is not finite", name)
		}
	}
	return nil
}

// checkOpenMatch holds an open match to what package mmf promises a function.
func checkOpenMatch(open *mmf.OpenMatch) error {
	if open.ID == "" || len(open.Sides) == 0 {
		return errors.New("it needs a match id and at least one side")
	}
	names := make(map[string]bool, len(open.Sides))
	for _, side := range open.Sides {
		if names[side.Name] {
			return fmt.Errorf("side %q is there twice", side.Name)
		}
		names[side.Name] = true
		if err := checkOpenSide(side); err != nil {
			return fmt.Errorf("side %q: %w", side.Name, err)
		}
	}
	return nil
}

func checkOpenSide(side mmf.OpenSide) error {
	if players := rules.Headcount(side); side.Size > largestSide || players+side.Wanted > side.Size {
		return fmt.Errorf("it has %d seats, holds %d players and wants %d more", side.Size, players, side.Wanted)
	}
	for _, t := range side.Tickets {
		if len(t.Players) == 0 {
			return errors.New("a party has no players")
		}
		for i := range t.Players {
			if err := checkPlayer(&t.Players[i]); err != nil {
				return fmt.Errorf("player %q: %w", t.Players[i].ID, err)
			}
		}
	}
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
