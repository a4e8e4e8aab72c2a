package lifecycle

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// namesPlayers reports whether a field's value, items or keys are players' ids. A test holds every text field of the
// records and events against this, so that none is added without a decision.
func namesPlayers(field protoreflect.FieldDescriptor) bool {
	switch field.Name() {
	case "player_id", "player_ids", "host_id", "leader_id", "inviter_id", "accepted_by", "teammate_id", "at_fault", "teammates", "invited", "asked", "avoid", "leavers", "erased",
		"join_tokens", "provenance", "spared", "full_sizes", "bans":
		return field.Kind() == protoreflect.StringKind || field.IsMap()
	case "roles", "sides":
		return field.IsMap()
	case "id":
		owner := field.Parent().Name()
		return owner == "Seat" || owner == "Player" || owner == "ResultPlayer" || owner == "Opponent"
	}
	return false
}

// PlayersIn returns everybody whom some messages name, in order of id.
func PlayersIn(messages ...proto.Message) (ids []string) {
	for _, message := range messages {
		renamePlayers(message.ProtoReflect(), func(id string) string {
			ids = append(ids, id)
			return id
		})
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// renamePlayers passes each player's id in a message through a function. It writes only those that change.
func renamePlayers(message protoreflect.Message, rename func(string) string) {
	for field, value := range message.Range {
		switch named := namesPlayers(field); {
		case field.IsMap():
			if named {
				renameKeys(value.Map(), rename)
			}
		case field.IsList():
			for i, list := 0, value.List(); i < list.Len(); i++ {
				if renamed, changed := renameValue(field, named, list.Get(i), rename); changed {
					list.Set(i, renamed)
				}
			}
		default:
			if renamed, changed := renameValue(field, named, value, rename); changed {
				message.Set(field, renamed)
			}
		}
	}
}

func renameValue(field protoreflect.FieldDescriptor, named bool, value protoreflect.Value, rename func(string) string) (protoreflect.Value, bool) {
	if field.Message() != nil {
		renamePlayers(value.Message(), rename)
	}
	if !named {
		return value, false
	}
	renamed := rename(value.String())
	return protoreflect.ValueOfString(renamed), renamed != value.String()
}

func renameKeys(entries protoreflect.Map, rename func(string) string) {
	var keys []protoreflect.MapKey
	for key := range entries.Range {
		keys = append(keys, key)
	}
	for _, key := range keys {
		if renamed := rename(key.String()); renamed != key.String() {
			entries.Set(protoreflect.ValueOfString(renamed).MapKey(), entries.Get(key))
			entries.Clear(key)
		}
	}
}
