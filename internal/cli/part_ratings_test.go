package cli

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	logtest "github.com/sirupsen/logrus/hooks/test"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	lineupv1 "github.com/lineup-mm/lineup/api/lineup/v1"
	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/openmatch/localcore/coretest"
	"github.com/lineup-mm/lineup/internal/platform/auth"
	"github.com/lineup-mm/lineup/internal/services/ratingsvc"
	"github.com/lineup-mm/lineup/internal/store/storetest"
)

const ratingsKey = "the-key-of-the-rating-service"

// listenerAt only says where it is.
type listenerAt struct {
	net.Listener
	ip net.IP
}

func (l listenerAt) Addr() net.Addr { return &net.TCPAddr{IP: l.ip, Port: 50510} }

func TestTheRatingServiceNeedsACredentialBeyondLoopback(t *testing.T) {
	p := newProcess(coretest.Quiet())
	defer p.stop()
	for _, c := range []struct {
		ip                string
		keys              []string
		certificates, may bool
	}{
		{ip: "127.0.0.1", may: true},
		{ip: "::1", may: true},
		{ip: "::"},
		{ip: "0.0.0.0"},
		{ip: "192.0.2.1"},
		{ip: "::", keys: []string{ratingsKey}, may: true},
		{ip: "::", certificates: true, may: true},
		{ip: "::", keys: []string{""}},
	} {
		_, err := p.guardRatings(t.Context(), &ratingsFlags{keys: auth.Secrets{Values: c.keys}}, listenerAt{ip: net.ParseIP(c.ip)}, c.certificates)
		if c.may != (err == nil) || err != nil && !strings.Contains(strings.ReplaceAll(err.Error(), "-", " "), "ratings key") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestEveryCallOfTheRatingServiceNeedsItsKey(t *testing.T) {
	log, logged := logtest.NewNullLogger()
	p := newProcess(log)
	defer p.stop()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	file := filepath.Join(t.TempDir(), "ratings.keys")
	must(os.WriteFile(file, []byte("\ufeff# the first is sent\r\n"+ratingsKey+"\r\nan-older-key-that-is-still-good\r\n"), 0o600))
	listener, err := p.listen("ratingsvc", "--grpc", anyLoopbackPort)
	must(err)
	flags := &ratingsFlags{address: listener.Addr().String(), keys: auth.Secrets{File: file}}
	guard, err := p.guardRatings(t.Context(), flags, listener, false)
	must(err)
	config, err := playlist.Parse("lineup.yaml", []byte("playlists: [{id: duel, teams: {count: 2, size: 1}}]"))
	must(err)
	p.startRatings(listener, nil, ratingsvc.Options{Store: storetest.Bolt(t), Config: func() *playlist.Config { return config }}, guard)

	conn := coretest.Dial(t, flags.address)
	for _, method := range lineupv1.RatingService_ServiceDesc.Methods {
		for authorization, admitted := range map[string]bool{"": false, "Bearer " + ratingsKey + "x": false, "Bearer a.b.c": false, "Bearer " + ratingsKey: true} {
			ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", authorization)
			err := conn.Invoke(ctx, "/lineup.v1.RatingService/"+method.MethodName, &emptypb.Empty{}, &emptypb.Empty{})
			if refusal := status.Convert(err); admitted == (refusal.Code() == codes.Unauthenticated) || !admitted && len(refusal.Details()) > 0 {
				t.Errorf("%s with %q: got %v", method.MethodName, authorization, err)
			}
		}
	}
	client, err := p.dialRatings(t.Context(), flags, nil)
	must(err)
	_, err = client.SetRating(t.Context(), &lineupv1.SetRatingRequest{Playlist: "duel", PlayerId: "ada", Rating: new(9000.0)})
	must(err)

	var text string
	for _, entry := range logged.AllEntries() {
		line, _ := entry.String()
		text += line
	}
	for words, want := range map[string]bool{"cannot admit a caller": true, `msg="rating set" by="ratings:`: true, "player=ada": true, ratingsKey: false} {
		if strings.Contains(text, words) != want {
			t.Errorf("the log has %q: %v, want %v\n%s", words, !want, want, text)
		}
	}
}
