package lifecycle

import (
	"cmp"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	"github.com/lineup-mm/lineup/mmf"
	"github.com/lineup-mm/lineup/mmf/rules"
)

// View returns a ticket as the match function of one of its playlists sees it.
func View(t *record.Ticket, queue *record.Queue) *mmf.Ticket {
	view := &mmf.Ticket{ID: t.Id, QueuedAt: time.UnixMicro(t.QueuedAt), Players: make([]mmf.Player, len(t.Players))}
	for i, player := range t.Players {
		view.Players[i] = viewStanding(player, queue.Standings[i])
		for at, ping := range view.Players[i].Latency {
			if slices.Contains(t.DrainedRegions, ping.Region) {
				view.Players[i].Latency[at].Millis = drainedLatency
			}
		}
	}
	return view
}

func viewStanding(player *lineupv1.Player, standing *record.Standing) mmf.Player {
	view := ViewPlayer(player)
	view.Rating, view.Deviation = standing.Rating, standing.Deviation
	for _, opponent := range standing.Opponents {
		view.Opponents = append(view.Opponents, mmf.Opponent{ID: opponent.Id, MetAt: time.UnixMicro(opponent.MetAt)})
	}
	return view
}

// ViewPlayer returns what a match function sees of a player, less their standing in its playlist.
func ViewPlayer(player *lineupv1.Player) mmf.Player {
	view := mmf.Player{ID: player.Id, Roles: player.Roles, Avoid: player.Avoid, Attributes: viewAttributes(player.Attributes)}
	for region, millis := range player.Latency {
		view.Latency = append(view.Latency, mmf.Ping{Region: region, Millis: millis})
	}
	slices.SortFunc(view.Latency, func(a, b mmf.Ping) int { return cmp.Compare(a.Region, b.Region) })
	return view
}

func viewAttributes(values map[string]*structpb.Value) map[string]mmf.Attribute {
	if len(values) == 0 {
		return nil
	}
	attributes := make(map[string]mmf.Attribute, len(values))
	for name, value := range values {
		attributes[name] = viewAttribute(value)
	}
	return attributes
}

func viewAttribute(value *structpb.Value) mmf.Attribute {
	switch kind := value.GetKind().(type) {
	case *structpb.Value_NumberValue:
		return mmf.Attribute{Kind: mmf.NumberAttribute, Number: kind.NumberValue}
	case *structpb.Value_StringValue:
		return mmf.Attribute{Kind: mmf.StringAttribute, String: kind.StringValue}
	case *structpb.Value_ListValue:
		list := mmf.Attribute{Kind: mmf.StringListAttribute}
		for _, item := range kind.ListValue.GetValues() {
			list.Strings = append(list.Strings, item.GetStringValue())
		}
		return list
	case *structpb.Value_StructValue:
		numbers := mmf.Attribute{Kind: mmf.NumberMapAttribute, Numbers: map[string]float64{}}
		for key, item := range kind.StructValue.GetFields() {
			numbers.Numbers[key] = item.GetNumberValue()
		}
		return numbers
	}
	return mmf.Attribute{}
}

// ShowAttribute returns an attribute as a player would send it.
func ShowAttribute(attribute mmf.Attribute) *structpb.Value {
	switch attribute.Kind {
	case mmf.NumberAttribute:
		return structpb.NewNumberValue(attribute.Number)
	case mmf.StringListAttribute:
		list := &structpb.ListValue{}
		for _, item := range attribute.Strings {
			list.Values = append(list.Values, structpb.NewStringValue(item))
		}
		return structpb.NewListValue(list)
	case mmf.NumberMapAttribute:
		fields := make(map[string]*structpb.Value, len(attribute.Numbers))
		for key, number := range attribute.Numbers {
			fields[key] = structpb.NewNumberValue(number)
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	default:
		return structpb.NewStringValue(attribute.String)
	}
}

// Likeness returns what makes tickets alike for the estimate of a wait: mean rating, party size and nearest region.
func Likeness(t *record.Ticket, playlistID string) *record.Waits_Wait {
	like := &record.Waits_Wait{PartySize: uint32(len(t.Players))}
	queue := QueueOf(t, playlistID)
	if queue == nil {
		return like
	}
	for _, standing := range queue.Standings {
		like.Rating += standing.Rating / float64(len(queue.Standings))
	}
	if regions := rules.AppendRegions(nil, View(t, queue), math.Inf(1)); len(regions) > 0 {
		like.Region = regions[0].Region
	}
	return like
}
