// Package kubelabel checks Kubernetes labels, and fills in the $(name) placeholders of a selector's values.
package kubelabel

import (
	"regexp"
	"strings"
)

// ValueRule says in words what IsValue takes.
const ValueRule = "up to 63 letters (a-z, A-Z), digits, '-', '_' or '.', with a letter or digit at each end"

var (
	namePattern        = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`)
	prefixPattern      = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	placeholderPattern = regexp.MustCompile(`\$\([^)]*\)`)
)

// IsValue reports whether text may be a label's value. Empty text may.
func IsValue(text string) bool {
	return text == "" || namePattern.MatchString(text)
}

// IsKey reports whether text may be a label's key: a name, with or without a DNS prefix and a slash.
func IsKey(text string) bool {
	prefix, name, prefixed := strings.Cut(text, "/")
	if !prefixed {
		return namePattern.MatchString(text)
	}
	return len(prefix) <= 253 && prefixPattern.MatchString(prefix) && namePattern.MatchString(name)
}

// Fill replaces each $(name) with its value. A placeholder inside a value stays text.
func Fill(template string, value func(name string) string) string {
	return placeholderPattern.ReplaceAllStringFunc(template, func(placeholder string) string {
		return value(placeholder[len("$(") : len(placeholder)-len(")")])
	})
}
