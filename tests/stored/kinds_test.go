package stored

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/internal/lifecycle/record"
	rating "github.com/lineup-mm/lineup/internal/ratings/record"
	"github.com/lineup-mm/lineup/internal/store"
	traffic "github.com/lineup-mm/lineup/internal/windows/record"
)

// kinds has each kind of record (r), index (i) and log (l), with what it holds. Names are cut after their first slash.
var kinds = map[string]proto.Message{
	"matchmaking r t/": &record.Ticket{}, "matchmaking r m/": &record.Match{},
	"matchmaking r p/": &record.Player{}, "matchmaking r y/": &record.Party{},
	"matchmaking r h/": &record.Host{}, "matchmaking r b/": &record.Booking{},
	"matchmaking r r/": &record.Announcement{}, "matchmaking r pulse": &record.Heartbeat{},
	"matchmaking r lease": &record.Lease{}, "matchmaking r controls": &record.Controls{},
	"matchmaking r catalog": &record.Catalog{}, "matchmaking r lines": &record.Lines{},

	"matchmaking r push": &record.Push{},
	"matchmaking r c/":   &record.JoinCode{},

	"matchmaking r x/": &record.Ban{}, "matchmaking r e/": &record.Erasure{}, "matchmaking r keeping": &record.Keeping{}, "matchmaking l backlog": &record.Past{},

	"matchmaking r traffic/": &traffic.Model{}, "matchmaking l sightings/": &traffic.Sighting{},

	"matchmaking i due": nil, "matchmaking i copies": nil, "matchmaking i adverts": nil, "matchmaking i waiting/": nil,
	"matchmaking i stale": nil, "matchmaking i line/": nil, "matchmaking i bulky": nil, "matchmaking i ids": nil, "matchmaking i repeats": nil,
	"matchmaking i running/": nil,

	"matchmaking l feed": &lineupv1.FeedEvent{}, "matchmaking l waits/": &record.Waits{}, "matchmaking l trend/": &record.Sample{},

	"ratings/ r seasons": &rating.Seasons{}, "ratings/ r upkeep": &rating.Upkeep{},
	"ratings/ r p/": &rating.Player{}, "ratings/ r h/": &rating.History{}, "ratings/ r r/": &rating.Receipt{},
	"ratings/ r s/": &rating.Spreads{}, "ratings/ i board/": nil, "ratings i playlists": nil,
	"ratings/ r rs/": &rating.Receipt{}, "ratings/ r a/": &rating.Account{}, "ratings/ r guard": &rating.Guard{},
	"ratings/ i written": nil, "ratings r ban/": &rating.Ban{}, "ratings i bans": nil,
}

// unsaved matches the messages of an export file, which no store holds, the marks of an export or a sweep that is under
// way, the mark that needs an archive beside the store, and what only the migration of format 1 writes.
var unsaved = regexp.MustCompile(`^ratings\.record\.((Line|Header|Trailer|Exported\w+|ExportLease|Replaced)\.|Guard\.(export|moved_through|bookmark)$|Upkeep\.(leased_until|rebuilding)$|Standing\.widen_to$)`)

// everyKind adds to the kinds each field of the stored protos and of what a player brings, so a new one is missed at once.
func everyKind() (all []string) {
	for kind := range kinds {
		all = append(all, kind)
	}
	protoregistry.GlobalTypes.RangeMessages(func(message protoreflect.MessageType) bool {
		if d := message.Descriptor(); d.ParentFile().Package().Name() == "record" || d.FullName() == "lineup.v1.Player" {
			for i := range d.Fields().Len() {
				all = append(all, string(d.Fields().Get(i).FullName()))
			}
		}
		return true
	})
	slices.Sort(all)
	return slices.DeleteFunc(all, unsaved.MatchString)
}

// item is what one key holds, as the store's own readers give it.
type item struct {
	Record  store.Record
	Entries []store.Entry
	Log     store.LogPage
}

var (
	contentKey = regexp.MustCompile(`^lineup:\{default:(.+?)\}([ril]):(.+)$`)
	// ownKey matches what the Redis back end keeps for itself.
	ownKey = regexp.MustCompile(`^lineup:\{default(\}format|\}identity|:.+?\}(mark|receipts|t:.+))$`)
)

// readWhole reads from a store all that a dump names, and notes each kind and each field that it meets.
func readWhole(t *testing.T, data store.Store, d dump, met map[string]bool) map[string]item {
	t.Helper()
	items := map[string]item{}
	for _, key := range slices.DeleteFunc(d.keys(), ownKey.MatchString) {
		parts := contentKey.FindStringSubmatch(key)
		if parts == nil {
			t.Fatalf("the key %q has an unknown form", key)
		}
		partition, name := data.Partition(parts[1]), parts[3]
		kind := stem(parts[1]) + " " + parts[2] + " " + stem(name)
		holds, known := kinds[kind]
		if met[kind] = true; !known {
			t.Fatalf("%q is of the new kind %q; list it, and add a fixture", key, kind)
		}
		var found item
		switch parts[2] {
		case "r":
			found.Record = must(partition.Get(t.Context(), name))[0]
			decode(t, key, found.Record.Value, holds, met)
		case "i":
			found.Entries = must(partition.Range(t.Context(), store.Range{Index: name, Lowest: math.Inf(-1), Highest: math.Inf(1)}))
		case "l":
			found.Log = must(partition.ReadLog(t.Context(), name, 0, math.MaxInt32))
			for _, entry := range found.Log.Entries {
				decode(t, key, entry.Value, holds, met)
			}
		}
		if len(found.Record.Value)+len(found.Entries)+len(found.Log.Entries) == 0 {
			t.Errorf("%q reads as empty", key)
		}
		items[key] = found
	}
	return items
}

func stem(name string) string { return strings.SplitAfter(name, "/")[0] }

func decode(t *testing.T, key string, value []byte, like proto.Message, met map[string]bool) {
	t.Helper()
	message := like.ProtoReflect().New()
	if err := proto.Unmarshal(value, message.Interface()); err != nil {
		t.Fatalf("%q: %v", key, err)
	}
	check(t, protorange.Range(message, func(path protopath.Values) error {
		switch step := path.Index(-1).Step; step.Kind() {
		case protopath.FieldAccessStep:
			met[string(step.FieldDescriptor().FullName())] = true
		case protopath.UnknownAccessStep:
			t.Errorf("%q has a field that is no longer read, at %v", key, path.Path)
		}
		return nil
	}))
}
