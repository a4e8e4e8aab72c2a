package lineupv1_test

import (
	"fmt"
	"log"

	"google.golang.org/protobuf/encoding/protojson"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
)

// The bodies of the HTTP API are these messages as JSON. Package client makes the calls over gRPC.
func Example() {
	body := `{"id": "t1", "state": "ASSIGNED", "match_id": "m1", "connection": "10.0.0.5:7777", "players": [{"id": "ada"}]}`

	var ticket lineupv1.Ticket
	// A later Lineup may send more fields.
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal([]byte(body), &ticket); err != nil {
		log.Fatal(err)
	}
	if ticket.GetState() == lineupv1.Ticket_ASSIGNED {
		fmt.Println(ticket.GetPlayers()[0].GetId(), "goes to", ticket.GetConnection())
	}
	// Output: ada goes to 10.0.0.5:7777
}
