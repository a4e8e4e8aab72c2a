package evaluator

// claim numbers a ticket, a player, a backfill or an open match: something that only one match can have.
type claim int32

// numberClaims returns each proposal's claims, tickets first, and how many different ones there are.
func numberClaims(proposals []Proposal) (claims [][]claim, count int) {
	ticketCount, playerCount := 0, 0
	for i := range proposals {
		ticketCount += len(proposals[i].Tickets)
		for _, ticket := range proposals[i].Tickets {
			playerCount += len(ticket.Players)
		}
	}
	type player struct{ deployment, id string }
	var (
		tickets   = make(map[string]claim, ticketCount)
		players   = make(map[player]claim, playerCount)
		backfills = map[string]claim{}
		open      = map[string]claim{}
		all       = make([]claim, 0, ticketCount+playerCount+len(proposals))
	)
	claims = make([][]claim, len(proposals))
	for i := range proposals {
		p, start := &proposals[i], len(all)
		for _, ticket := range p.Tickets {
			all = append(all, number(tickets, ticket.ID, &count))
		}
		for _, ticket := range p.Tickets {
			for _, id := range ticket.Players {
				all = append(all, number(players, player{ticket.Deployment, id}, &count))
			}
		}
		if p.BackfillID != "" {
			all = append(all, number(backfills, p.BackfillID, &count))
		}
		if p.Joins != "" {
			all = append(all, number(open, p.Joins, &count))
		}
		claims[i] = all[start:]
	}
	return claims, count
}

func number[K comparable](known map[K]claim, key K, count *int) claim {
	n, ok := known[key]
	if !ok {
		n = claim(*count)
		known[key] = n
		*count++
	}
	return n
}
