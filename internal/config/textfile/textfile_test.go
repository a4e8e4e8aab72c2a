package textfile_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/lineup-mm/lineup/internal/config/textfile"
)

func TestEveryEncodingAndLineEndReadsTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var long strings.Builder
	for range 30_000 {
		long.WriteString([]string{"a", "é", "一", "😀", "\n"}[random.IntN(5)])
	}
	for name, saveAs := range map[string]encoding.Encoding{
		"UTF-8":        unicode.UTF8,
		"UTF-8 BOM":    unicode.UTF8BOM,
		"UTF-16LE BOM": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE BOM": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, want := range []string{"", "a", "\n\n", "名前,rating\nada,1500\n", long.String()} {
			for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
				saved, err := saveAs.NewEncoder().String(strings.ReplaceAll(want, "\n", lineEnd))
				if err != nil {
					t.Fatal(err)
				}
				for _, source := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
					if got, err := io.ReadAll(textfile.NewReader(source)); err != nil || string(got) != want {
						t.Errorf("%s with %q: got %.40q, %v; want %.40q", name, lineEnd, got, err, want)
					}
				}
			}
		}
	}
}

func TestAZeroByteIsRefusedWithItsLine(t *testing.T) {
	for saved, line := range map[string]int{"a\x00\n\x00": 1, "\x00a\x00\n": 1, "ada\r\nb\x00o\ncy\n": 2} {
		text := textfile.NewReader(strings.NewReader(saved))
		// The second read must not carry on past the zero.
		for range 2 {
			_, err := io.ReadAll(text)
			if want := fmt.Sprintf("line %d has a zero byte, as UTF-16 without", line); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%q gave %v, want %q", saved, err, want)
			}
		}
	}
}

func TestALegacyCodePageIsRefusedWithItsLine(t *testing.T) {
	for _, end := range []string{"Jos\xe9\r\n", "cut short: \xc3"} {
		for _, mark := range []string{"", "\uFEFF"} {
			_, err := io.ReadAll(textfile.NewReader(strings.NewReader(mark + strings.Repeat("ada\r\n", 5000) + end)))
			if foreign, ok := errors.AsType[*textfile.EncodingError](err); !ok || foreign.Line != 5001 {
				t.Errorf("%q after the mark %q gave %v", end, mark, err)
			}
		}
	}
}

func TestTheSourcesErrorComesThrough(t *testing.T) {
	broken := errors.New("broken")
	for _, length := range []int{0, 10, 100_000} {
		source := io.MultiReader(strings.NewReader(strings.Repeat("a", length)), iotest.ErrReader(broken))
		if _, err := io.ReadAll(textfile.NewReader(source)); !errors.Is(err, broken) {
			t.Errorf("after %d bytes: got %v", length, err)
		}
	}
}

func TestALineMayBeAsLongAsTheLimitAndNoLonger(t *testing.T) {
	longest := strings.Repeat("a", textfile.MaxLine)
	read, err := io.Copy(io.Discard, textfile.NewReader(strings.NewReader("ada\n"+longest+"\n"+longest+"a\nbo\n")))
	if want := "line 3 is longer than 16 MiB"; err == nil || !strings.HasPrefix(err.Error(), want) || read != 2*textfile.MaxLine+6 {
		t.Errorf("got %v after %d bytes, want %q", err, read, want)
	}
}
