package signedhttp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/sirupsen/logrus"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/lineup-mm/lineup/api/playlist"
	"github.com/lineup-mm/lineup/internal/config/textfile"
)

const (
	shortestSecret = 24 // bytes, as Standard Webhooks asks
	maxSecrets     = 8
	maxSecretFile  = 64 << 10
	secretAdvice   = `make one with: echo "whsec_$(openssl rand -base64 32)"`
)

// Keyring has more than one secret while they are being rotated.
type Keyring []*standardwebhooks.Webhook

// ParseSecrets never quotes its text in an error.
func ParseSecrets(text string) (Keyring, error) {
	var keys Keyring
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		for secret := range strings.FieldsFuncSeq(line, isSeparator) {
			raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
			if err != nil || len(raw) < shortestSecret {
				return nil, fmt.Errorf("secret %d is not %d bytes or more in base64; %s", len(keys)+1, shortestSecret, secretAdvice)
			}
			key, err := standardwebhooks.NewWebhookRaw(raw)
			if err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
	}
	switch {
	case len(keys) == 0:
		return nil, errors.New("there is no secret; " + secretAdvice)
	case len(keys) > maxSecrets:
		return nil, fmt.Errorf("there are %d secrets; the limit is %d", len(keys), maxSecrets)
	}
	return keys, nil
}

func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || r == ',' || r == '\uFEFF'
}

// sign signs with every secret, so that a receiver may know any one of them.
func (k Keyring) sign(id string, now time.Time, body []byte) (http.Header, error) {
	signatures := make([]string, len(k))
	for i, key := range k {
		var err error
		if signatures[i], err = key.Sign(id, now, body); err != nil {
			return nil, err
		}
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return header, nil
}

// Verify accepts a call that was signed in the last five minutes with any of the secrets.
func (k Keyring) Verify(header http.Header, body []byte) (err error) {
	for _, key := range k {
		if err = key.Verify(body, header); err == nil {
			break
		}
	}
	return err
}

func openSecrets(spec playlist.Webhook, log logrus.FieldLogger) (current func() Keyring, err error) {
	if spec.SecretFile != "" {
		file := &secretFile{path: spec.SecretFile, log: log}
		file.keys, err = readSecrets(file.path)
		return file.current, err
	}
	keys, err := ParseSecrets(os.Getenv(spec.SecretEnv))
	if err != nil {
		return nil, fmt.Errorf("the variable %s: %w", spec.SecretEnv, err)
	}
	return func() Keyring { return keys }, nil
}

// secretFile is the last good secrets that a file held.
type secretFile struct {
	path string
	log  logrus.FieldLogger

	mutex   sync.Mutex
	keys    Keyring
	failing bool
}

// current reads the file again, which costs little beside a call and misses no rename or symlink swap.
func (f *secretFile) current() Keyring {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	keys, err := readSecrets(f.path)
	if err == nil {
		f.keys = keys
	} else if !f.failing {
		f.log.WithError(err).Error("A webhook's secret file was refused; the last good secrets stay in use")
	}
	f.failing = err != nil
	return f.keys
}

func readSecrets(path string) (Keyring, error) {
	// Opening a pipe may block for ever.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSecretFile) {
		return nil, fmt.Errorf("%s is not a regular file of up to %d KiB", path, maxSecretFile>>10)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(textfile.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	keys, err := ParseSecrets(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}
