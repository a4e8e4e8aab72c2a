package playlist

import "time"

// Allocator says where a match's game server comes from.
type Allocator struct {
	Type AllocatorType
	// Timeout is how long a match keeps asking for a server in its own region.
	Timeout time.Duration
	// Servers is the list of a static allocator.
	Servers []StaticServer
	// Confirm makes a static server accept a match before players are sent to it.
	Confirm bool
	// AnswerTimeout is how long a static server has to confirm, a hosting player to report an address,
	// or Agones or a webhook to reply to one call.
	AnswerTimeout time.Duration
	// SetAside is how long a static server that refused or stayed silent is passed over.
	SetAside time.Duration
	// Agones and Webhook are zero unless Type is theirs.
	Agones  Agones
	Webhook Webhook
}

// AllocatorType names a way to find game servers.
type AllocatorType string

// The allocator types.
const (
	NoAllocator      AllocatorType = "none"    // matches start with no connection
	StaticAllocator  AllocatorType = "static"  // a fixed list of servers
	ListenAllocator  AllocatorType = "listen"  // one of the players hosts
	AgonesAllocator  AllocatorType = "agones"  // Agones's allocator service
	WebhookAllocator AllocatorType = "webhook" // signed calls to any other host
)

// StaticServer is one game server of a static allocator.
type StaticServer struct {
	// Address is what players are given as their connection. It also names the server.
	Address string
	// Region is empty for a server that takes matches of any region.
	Region string
	// Capacity is how many matches it runs at once.
	Capacity int
}

// Agones says how to reach Agones's allocator service.
type Agones struct {
	// Default serves the regions that are not in Regions, unless it has no Endpoint.
	Default AgonesCluster
	// Regions have the settings that the file left out filled in from Default.
	Regions []AgonesCluster
	// CacheLag is how long Agones may take to show an allocation to a later request.
	CacheLag time.Duration
	// SendPayloads puts the tickets' payloads in a server's metadata, and so in Agones's log.
	SendPayloads bool
}

// AgonesCluster says where one region's game servers are, and which of them will do.
type AgonesCluster struct {
	Region string
	// Endpoint is the allocator service's URL.
	Endpoint  string
	Namespace string
	// Selectors are sets of labels, tried in order. With none, any ready server will do.
	// A value may hold $(playlist), $(map) and $(match_on.NAME).
	Selectors []map[string]string
	// Port names the port that players are given. Empty means the server's first.
	Port          string
	AddressType   AddressType
	AddressFamily AddressFamily
	// NoneFreeCode is the code in the body of the error that says that no server is free.
	NoneFreeCode int
	TLS          ClientTLS
}

// AddressType says whose address a game server's ports are on.
type AddressType string

// The address types.
const (
	NodeAddress AddressType = "node"
	PodAddress  AddressType = "pod" // for a fleet with portPolicy: None
)

// AddressFamily chooses among the addresses of a game server's node or pod.
type AddressFamily string

// The address families.
const (
	AnyAddress AddressFamily = "any" // the one that Agones chooses, which may be a host name
	IPv4       AddressFamily = "ipv4"
	IPv6       AddressFamily = "ipv6"
)

// Webhook says where the calls of a webhook allocator or a push go, and what signs them.
type Webhook struct {
	URL string
	// SecretFile or SecretEnv names the file or the environment variable that holds the secrets.
	SecretFile, SecretEnv string
	TLS                   ClientTLS
}

// ClientTLS says whom an allocator trusts and what it shows. The zero value trusts the system's CAs and shows nothing.
type ClientTLS struct {
	CAFile, CertFile, KeyFile string
	// ServerName is the name that the server's certificate must have, if not the one dialled.
	ServerName string
	// CAOnly accepts any server certificate from CAFile's CAs, whatever its name.
	CAOnly bool
}

// AllocatorOf returns the allocator that serves the playlist with the given id.
func (c *Config) AllocatorOf(playlistID string) *Allocator {
	if p := c.Playlist(playlistID); p != nil && p.Allocator != nil {
		return p.Allocator
	}
	return &c.Allocator
}
