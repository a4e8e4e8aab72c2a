package frontend

import (
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"github.com/lineup-mm/lineup/internal/lifecycle"
	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

var eventsExpired = apierror.Kind{Code: codes.OutOfRange, Reason: "EVENTS_EXPIRED"}

// story is the events of one record, as one read found them.
type story[E lifecycle.Event] struct {
	events []E
	// notTheirs counts the events just before these that are kept from the reader, and so are no gap to them.
	notTheirs uint32
	// over is set when no more will come.
	over bool
	// readAgainAt, unless zero, is when to read even if nothing has changed.
	readAgainAt time.Time
}

// follow sends a record's events from after a number until they are over.
// Each stream reads the store for itself when it is woken, so a slow reader holds up nobody and buffers nothing.
func follow[E lifecycle.Event](f *Frontend, stream grpc.ServerStream, topic string, after uint32, read func() (story[E], error), send func(E) error) error {
	wake, stop := f.options.Runner.Partition().Watch(topic)
	defer stop()
	for opened := false; ; opened = true {
		told, err := read()
		if err != nil {
			return err
		}
		newest := lifecycle.Newest(told.events).GetNumber()
		if err := checkResumable(uint64(after), uint64(newest+1-uint32(len(told.events))-told.notTheirs), uint64(newest)); err != nil {
			return err
		}
		if !opened && !told.over {
			if err := confirmOpen(stream); err != nil {
				return err
			}
		}
		for _, event := range told.events {
			if event.GetNumber() > after {
				if err := send(event); err != nil {
					return err
				}
				after = event.GetNumber()
			}
		}
		if told.over {
			return nil
		}
		if err := f.await(stream, wake, told.readAgainAt); err != nil {
			return err
		}
	}
}

// confirmOpen tells the client that its stream was accepted, though it may have nothing to say for a while.
func confirmOpen(stream grpc.ServerStream) error { return stream.SendHeader(metadata.MD{}) }

// checkResumable refuses to skip events silently. After zero means from the oldest that is kept.
func checkResumable(after, oldest, newest uint64) error {
	switch {
	case after > newest:
		return apierror.Field("after", "is %d, but the newest event is %d", after, newest)
	case after != 0 && after+1 < oldest:
		return eventsExpired.Errorf("the events between %d and %d are no longer kept; read the current state, and resume from there", after, oldest)
	}
	return nil
}

func (f *Frontend) await(stream grpc.ServerStream, wake <-chan struct{}, latest time.Time) error {
	var due <-chan time.Time
	if !latest.IsZero() {
		due = time.After(latest.Sub(f.options.Runner.Now()))
	}
	select {
	case <-wake:
	case <-due:
	case <-stream.Context().Done():
		return stream.Context().Err()
	case <-f.stopping:
		return apierror.Unavailable.Errorf("this frontend is stopping; connect again and resume")
	}
	return nil
}
