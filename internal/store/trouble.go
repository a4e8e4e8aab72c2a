package store

// Trouble is a state in which a store answers, but cannot be relied on until somebody mends it.
// Its words are fixed and name no address or path, so anybody may be shown them.
type Trouble struct {
	// Kind is one word, for a metric's label.
	Kind          string
	Cause, Remedy string
}

func (t *Trouble) Error() string { return t.Cause + "; " + t.Remedy }

// Calls fail with these, wrapped, for as long as the trouble lasts. A store needs no reopening afterwards.
var (
	ErrLost = &Trouble{
		"lost", "Redis has lost this deployment's data, so rating and matchmaking have stopped",
		"restore a backup of Redis, load an export with 'lineup ratings import', or go on without the data with 'lineup start-afresh'",
	}
	ErrEvicts = &Trouble{
		"evicts", "Redis's maxmemory-policy lets it evict ratings and tickets, so Lineup will not write to it",
		"set maxmemory-policy to noeviction",
	}
	ErrMemoryFull = &Trouble{
		"memory_full", "Redis is out of memory (OOM) and refuses writes",
		"raise its maxmemory, or delete what else it holds",
	}
	ErrNotSaving = &Trouble{
		"not_saving", "Redis cannot save to its disk (MISCONF) and refuses writes",
		"make room on that disk if it is full, and otherwise read Redis's log",
	}
	ErrDiskFull = &Trouble{
		"disk_full", "the disk is full, or the store's file has reached a quota",
		"make room for the --data folder",
	}
)

// Troubles lists them all.
var Troubles = []*Trouble{ErrLost, ErrEvicts, ErrMemoryFull, ErrNotSaving, ErrDiskFull}
