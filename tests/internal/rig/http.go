package rig

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// web keeps no connection, since one that a killed process left behind would fail the next call.
var web = &http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}

func send(ctx context.Context, method, url, credential, body string) (status int, reply string, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	if credential != "" {
		request.Header.Set("Authorization", "Bearer "+credential)
	}
	response, err := web.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

// HTTP calls the JSON API at a path such as /v1/tickets, and reads the reply to its end.
func (c *Client) HTTP(method, path, body string) (status int, reply string) {
	c.t.Helper()
	status, reply, err := send(c.t.Context(), method, c.URL+path, c.credential, body)
	check(c.t, err)
	return status, reply
}

// Probe returns the HTTP status of /healthz or /readyz, or 0 if the process does not answer.
func (p *Process) Probe(path string) int {
	status, _, _ := send(p.t.Context(), http.MethodGet, "http://"+p.Status+path, "", "")
	return status
}

// Metric sums the series of a metric that have all the labels, each given as name="value".
func (p *Process) Metric(name string, labels ...string) (sum float64) {
	p.t.Helper()
	_, page, err := send(p.t.Context(), http.MethodGet, "http://"+p.Status+"/metrics", "", "")
	check(p.t, err)
	for line := range strings.Lines(page) {
		fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("{,} \n", r) })
		lacks := func(label string) bool { return !slices.Contains(fields, label) }
		if len(fields) > 1 && fields[0] == name && !slices.ContainsFunc(labels, lacks) {
			value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
			check(p.t, err)
			sum += value
		}
	}
	return sum
}
