package cli

import (
	"cmp"
	"crypto/tls"
	"fmt"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	omclient "github.com/lineup-mm/lineup/internal/openmatch/client"
	"github.com/lineup-mm/lineup/internal/platform/rpc"
)

// The addresses at which the services find one another by default. The function's and evaluator's are Open Match's usual ones.
const (
	defaultFunction  = "127.0.0.1:50502"
	defaultCore      = "127.0.0.1:50503"
	defaultEvaluator = "127.0.0.1:50508"
	defaultRatings   = "127.0.0.1:50510"
	anyLoopbackPort  = "127.0.0.1:0"
)

// openMatchFlags says where Open Match's services are.
type openMatchFlags struct {
	all, frontend, backend, query string
}

func (f *openMatchFlags) register(flags *pflag.FlagSet, fallback string) {
	flags.StringVar(&f.all, "open-match", fallback, "the `ADDR` of Open Match, where one address has all its services")
	flags.StringVar(&f.frontend, "om-frontend", "", "the `ADDR` of Open Match's Frontend service, if it differs")
	flags.StringVar(&f.backend, "om-backend", "", "the `ADDR` of Open Match's Backend service, if it differs")
	flags.StringVar(&f.query, "om-query", "", "the `ADDR` of Open Match's Query service, if it differs")
}

func (f *openMatchFlags) given() bool { return cmp.Or(f.all, f.frontend, f.backend, f.query) != "" }

// dial makes one connection to each distinct address. None is opened until it is used.
func (f *openMatchFlags) dial(p *process, tlsConfig *tls.Config) (omclient.Conns, error) {
	conns := omclient.Conns{DialFunction: func(address string) (*grpc.ClientConn, error) {
		return rpc.Dial(address, tlsConfig, p.tracer.dialOptions()...)
	}}
	dialed := map[string]grpc.ClientConnInterface{}
	for _, service := range []struct {
		flag, address string
		conn          *grpc.ClientConnInterface
	}{
		{"--om-frontend", f.frontend, &conns.Frontend},
		{"--om-backend", f.backend, &conns.Backend},
		{"--om-query", f.query, &conns.Query},
	} {
		address := cmp.Or(service.address, f.all)
		if address == "" {
			return omclient.Conns{}, fmt.Errorf("%s is missing: give all three of Open Match's addresses, or --open-match", service.flag)
		}
		if dialed[address] == nil {
			conn, err := p.dial(address, tlsConfig)
			if err != nil {
				return omclient.Conns{}, err
			}
			dialed[address] = conn
		}
		*service.conn = dialed[address]
	}
	return conns, nil
}
