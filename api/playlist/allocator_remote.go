package playlist

// This file has the webhook's keys, and those that it shares with Agones.

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"

	"github.com/lineup-mm/lineup/internal/config/document"
)

var variablePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (w *Webhook) fields() []field {
	return []field{
		{"url", httpURL(&w.URL)},
		{"secret_file", filePath(&w.SecretFile)},
		{"secret_env", unechoed(&w.SecretEnv, "the name of an environment variable, not the secret itself", func(s string) bool {
			return variablePattern.MatchString(s) && !strings.HasPrefix(s, "whsec_")
		})},
	}
}

func (w *Webhook) check(v value, what string) {
	if address := v.get("url"); w.URL == "" && address.sound() {
		address.faultf("is missing; %s needs one", what)
	}
	switch file, variable := v.get("secret_file"), v.get("secret_env"); {
	case !file.sound(), !variable.sound():
	case w.SecretFile == "" && w.SecretEnv == "":
		file.faultf("is missing; %s signs its calls, so it needs secret_file or secret_env", what)
	case w.SecretFile != "" && w.SecretEnv != "":
		variable.faultf("is given as well as secret_file; choose one")
	}
	w.TLS.check(w.URL, v.get("tls"))
}

func (t *ClientTLS) codec() codec {
	return block([]field{
		{"ca_file", filePath(&t.CAFile)},
		{"cert_file", filePath(&t.CertFile)},
		{"key_file", filePath(&t.KeyFile)},
		{"server_name", textWhere(&t.ServerName, "a host name or an IP address", isOneWord)},
		{"ca_only", boolean(&t.CAOnly)},
	})
}

func (t *ClientTLS) check(address string, v value) {
	switch {
	case !v.sound():
	case (t.CertFile == "") != (t.KeyFile == ""):
		v.faultf("needs both cert_file and key_file, or neither")
	case t.CAOnly && t.CAFile == "":
		v.faultf("needs a ca_file to go with ca_only, because anybody can get a certificate from the system's CAs")
	case *t != ClientTLS{} && strings.HasPrefix(address, "http://"):
		v.faultf("would do nothing, because %s is not https", quote(address))
	}
}

// unechoed is text whose fault does not repeat it, since it may be a secret that was put in the wrong place.
func unechoed(target *string, allowed string, valid func(string) bool) codec {
	c := textWhere(target, allowed, valid)
	read := c.read
	c.read = func(v value) {
		if v.node.Kind == document.Scalar && !valid(v.node.Text) {
			v.faultf("must be %s", allowed)
			return
		}
		read(v)
	}
	return c
}

func httpURL(target *string) codec {
	return unechoed(target, "a URL that starts with https:// or http://, with no spaces, user name or password", func(s string) bool {
		parsed, err := url.Parse(s)
		if err != nil || !isOneWord(s) || parsed.User != nil || parsed.Hostname() == "" {
			return false
		}
		_, _, portFits := splitAddress(parsed.Host)
		return (parsed.Port() == "" || portFits) && (strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://"))
	})
}

// filePath takes a relative path from the config file's folder.
func filePath(target *string) codec {
	return unechoed(target, "the path of a file, not what the file holds", func(s string) bool {
		return s != "" && !strings.ContainsFunc(s, unicode.IsControl) && !strings.HasPrefix(s, "whsec_") && !strings.Contains(s, "-----BEGIN")
	}).then(func(v value) {
		if v.sound() && !filepath.IsAbs(*target) {
			*target = filepath.Join(filepath.Dir(v.reading.file), *target)
		}
	})
}
