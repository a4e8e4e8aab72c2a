package redisstore

import (
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	for raw, want := range map[string]server{
		"redis://127.0.0.1": {address: "127.0.0.1"},
		"REDISS://me:p%40ss@127.0.0.1:1/3?pool_size=2\r\n":        {address: "127.0.0.1:1", db: 3},
		"redis://:p@ss@[::1]:1":                                   {address: "[::1]:1"},
		"rediss+cluster://127.0.0.1:1?addr=127.0.0.1:2":           {address: "127.0.0.1:1"},
		"redis+sentinel://127.0.0.1:1/2?master_name=m&password=p": {address: "127.0.0.1:1", db: 2},
	} {
		if got, err := parseURL(raw, nil); err != nil || got.address != want.address || got.db != want.db {
			t.Errorf("%q: got %q, database %d, %v; want %q, database %d", raw, got.address, got.db, err, want.address, want.db)
		}
	}
}

func TestBadURLsAreExplainedWithoutTheirPasswords(t *testing.T) {
	for raw, want := range map[string]string{
		"":                                                            "must start with",
		"127.0.0.1:1":                                                 "must start with",
		"hunter2@127.0.0.1:1":                                         "must start with",
		"redis+ring://:hunter2@127.0.0.1":                             "must start with",
		"redis://":                                                    "malformed",
		"redis://:hunter2@":                                           "malformed",
		"redis://me:hunter2":                                          "malformed",
		"redis://me:hunter2/x@127.0.0.1":                              "percent-encode",
		"redis://me:12/hunter2@127.0.0.1":                             "percent-encode",
		"redis://me:12?hunter2@127.0.0.1":                             "percent-encode",
		"redis://me:12#hunter2@127.0.0.1":                             "percent-encode",
		"redis://me:%hunter2@127.0.0.1":                               "percent-encode",
		"redis://:hunter2@127.0.0.1/zero":                             `database number: "zero"`,
		"redis://:hunter2@127.0.0.1?pool=1":                           "unexpected option: pool",
		"redis://:hunter2@127.0.0.1?master_name=m":                    "redis+sentinel://",
		"redis://:hunter2@127.0.0.1?tls_ca=ca.crt":                    "write rediss",
		"rediss://:hunter2@127.0.0.1?tls_ca=no.crt":                   "no.crt",
		"rediss://:hunter2@127.0.0.1?tls_cert=a.crt":                  "its key file",
		"redis+sentinel://:hunter2@127.0.0.1":                         "master_name=NAME",
		"redis+sentinel://127.0.0.1?master_name=m&password=a&hunter2": "percent-encode any &",
		"redis+sentinel://127.0.0.1?master_name=m&password=a;hunter2": "percent-encode",
		"redis+sentinel://127.0.0.1?master_name=m&replica_only=true":  "replicas",
		"redis+cluster://:hunter2@127.0.0.1?route_randomly=true":      "replicas",
		"redis+cluster://:hunter2@127.0.0.1:1,127.0.0.1:2":            "addr=HOST:PORT",
	} {
		_, err := parseURL(raw, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want an error with %q and no password", raw, err, want)
		}
	}
}
