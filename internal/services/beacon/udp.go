package beacon

import (
	"context"
	"errors"
	"hash/maphash"
	"net"
	"net/netip"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// A datagram's sender can be forged. An answer is never larger than its question, so bouncing traffic off a beacon gains
// nothing. But one forged datagram could set a beacon and another echo answering each other for ever. So a beacon ignores
// the ports of well-known services and its own, and any other loop ends at the first datagram that it drops as a repeat.

const (
	firstClientPort = 1024
	// One datagram is dropped after maxRepeats of the same bytes from one sender, with no pause of repeatGap among them.
	maxRepeats = 100
	repeatGap  = 2 * time.Second
)

// ServeUDP echoes datagrams until ctx ends, and then closes the socket.
func (b *Beacon) ServeUDP(ctx context.Context, conn *net.UDPConn) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// A socket takes the option of its own family. Windows takes neither, and chooses each answer's address itself.
	_ = ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
	_ = ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)

	ownPort, seen := conn.LocalAddr().(*net.UDPAddr).AddrPort().Port(), &repeats{seed: maphash.MakeSeed()}
	// Any datagram fits, since Windows fails the read of one that does not.
	buffer, control := make([]byte, 1<<16), make([]byte, 256)
	for {
		size, controlSize, _, from, err := conn.ReadMsgUDPAddrPort(buffer, control)
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		outcome := seen.judge(buffer[:size], from, ownPort, time.Now())
		if outcome == answered {
			if _, _, err := conn.WriteMsgUDPAddrPort(buffer[:size], fromAddressAsked(control[:controlSize]), from); err != nil {
				outcome = failed
			}
		}
		b.pings.WithLabelValues("udp", outcome).Inc()
	}
}

// fromAddressAsked makes an answer leave from the address that its question came to. On a host with several,
// the kernel might choose another, and the client's socket or NAT would drop the answer.
func fromAddressAsked(control []byte) []byte {
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	switch {
	case v4.Parse(control) == nil && v4.Dst != nil:
		return (&ipv4.ControlMessage{Src: v4.Dst}).Marshal()
	case v6.Parse(control) != nil || v6.Dst == nil:
		return nil
	case v6.Dst.To4() != nil:
		return (&ipv4.ControlMessage{Src: v6.Dst}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: v6.Dst}).Marshal()
}

// repeats counts recent datagrams by sender and content, in fixed memory. A newer one takes an older one's slot.
type repeats struct {
	seed  maphash.Seed
	slots [1 << 16]struct {
		hash  uint64
		count int
		last  int64
	}
}

func (r *repeats) judge(ping []byte, from netip.AddrPort, ownPort uint16, now time.Time) (outcome string) {
	switch {
	case len(ping) > LargestPing:
		return tooLarge
	case from.Port() < firstClientPort, from.Port() == ownPort:
		return fromService
	}
	hash := maphash.Bytes(r.seed, ping) ^ maphash.Comparable(r.seed, from)
	slot := &r.slots[hash%uint64(len(r.slots))]
	if slot.hash != hash || now.UnixNano()-slot.last >= repeatGap.Nanoseconds() {
		slot.hash, slot.count = hash, 0
	}
	slot.last = now.UnixNano()
	if slot.count++; slot.count > maxRepeats {
		slot.count = 0
		return looping
	}
	return answered
}
