package director

import "time"

const (
	// shortestCutOff outlasts the core's registration interval, which is 1 s unless it is set.
	shortestCutOff = 1500 * time.Millisecond
	// delivery is how long the core may take to evaluate and deliver once its last function is cut off.
	delivery = time.Second
)

// allowance is the time that one cycle gives its functions. The core delivers nothing until every function is done
// or its fetch is given up, so the patience for a function is also how long it can hold up all the others.
type allowance struct {
	// search is the budget that the functions are told.
	search time.Duration
	// patience is how long a fetch may take, by the function's address.
	patience map[string]time.Duration
}

func newAllowance(budget time.Duration, builtin string, admitted map[string]bool, hung quarantine) allowance {
	cutOff := max(budget, shortestCutOff)
	// The built-in functions keep their own budget, so their fetches can wait out a function that hangs.
	a := allowance{search: budget, patience: map[string]time.Duration{builtin: cutOff + budget + callTimeout}}
	var probing bool
	for function := range admitted {
		_, suspected := hung[function]
		probing = probing || suspected
	}
	for function := range admitted {
		if function == builtin {
			continue
		}
		// Reading the pool and evaluating must fit in before the cut-off too.
		a.search, a.patience[function] = min(budget, cutOff*7/10), cutOff
		if _, suspected := hung[function]; probing && !suspected {
			a.patience[function] += delivery
		}
	}
	return a
}
