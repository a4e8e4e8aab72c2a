package evaluator_test

import (
	"fmt"
	"time"

	"github.com/lineup-mm/lineup/evaluator"
)

func ExampleChoose() {
	ticket := func(id string, second int64) evaluator.Ticket {
		return evaluator.Ticket{ID: id, QueuedAt: time.Unix(second, 0)}
	}
	ada, bo, cy, di := ticket("ada", 1), ticket("bo", 2), ticket("cy", 3), ticket("di", 4)
	proposals := []evaluator.Proposal{
		{ID: "ada and bo", Tickets: []evaluator.Ticket{ada, bo}, Quality: 0.9},
		{ID: "ada and cy", Tickets: []evaluator.Ticket{ada, cy}, Quality: 0.8},
		{ID: "bo and di", Tickets: []evaluator.Ticket{bo, di}, Quality: 0.8},
	}
	// The first ranks highest, but the two that it blocks leave nobody out.
	for _, index := range evaluator.Choose(proposals) {
		fmt.Println(proposals[index].ID)
	}
	// Output:
	// ada and cy
	// bo and di
}
