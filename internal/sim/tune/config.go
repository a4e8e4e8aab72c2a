package tune

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lineup-mm/lineup/api/playlist"
)

// Config writes a config file that has the playlist alone, with the one that it takes its ratings from, if any.
// It leaves out allocators, which mean nothing to a simulation, and the keys that are at their defaults.
func Config(whole *playlist.Config, tuned *playlist.Playlist) (string, error) {
	var b strings.Builder
	b.WriteString("# Copy skill and quality into your config. As it is, this file has no allocator.\nplaylists:\n")
	for _, p := range []*playlist.Playlist{tuned, whole.Playlist(tuned.Rating.Source())} {
		if p == nil {
			continue
		}
		if owner := p.Rating.Shares; owner != "" {
			// Its other rating keys are the owner's, and would get a warning.
			p = new(*p)
			p.Rating = playlist.New(p.ID).Rating
			p.Rating.Shares = owner
		}
		keys, err := neededKeys(p.Encode())
		if err != nil {
			return "", err
		}
		for i, k := range keys {
			fmt.Fprintf(&b, "  %c %s: %s\n", "- "[min(i, 1)], k.name, flow(k.value))
		}
	}
	var regions []string
	for _, region := range whole.Regions {
		regions = append(regions, flow(fmt.Appendf(nil, `{"id":%q}`, region.ID)))
	}
	if len(regions) > 0 {
		fmt.Fprintf(&b, "regions: [%s]\n", strings.Join(regions, ", "))
	}
	return b.String(), nil
}

type key struct {
	name  string
	value json.RawMessage
}

// neededKeys drops each key that the playlist decodes the same without, since one key's default may depend on another.
func neededKeys(encoded []byte) (keys []key, err error) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		name, _ := decoder.Token() // a fault shows in the value after it
		keys = append(keys, key{name: fmt.Sprint(name)})
		err = decoder.Decode(&keys[len(keys)-1].value)
	}
	for i, candidate := range slices.Backward(keys) {
		fewer := slices.Delete(slices.Clone(keys), i, i+1)
		var members []string
		for _, k := range fewer {
			members = append(members, fmt.Sprintf("%q:%s", k.name, k.value))
		}
		without, err := playlist.Decode([]byte("{" + strings.Join(members, ",") + "}"))
		if candidate.name != "skill" && candidate.name != "quality" && err == nil && bytes.Equal(without.Encode(), encoded) {
			keys = fewer
		}
	}
	return keys, err
}

var (
	stringOrSeparator = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[,:]`)
	plainWord         = regexp.MustCompile(`^"([a-z][a-z0-9_]*|\d+[hms][0-9hms]*)"$`)
)

// flow respells compact JSON as YAML's flow style, with no quotes around plain words and durations.
func flow(value []byte) string {
	return stringOrSeparator.ReplaceAllStringFunc(string(value), func(token string) string {
		switch {
		case token == "," || token == ":":
			return token + " "
		case plainWord.MatchString(token) && !slices.Contains([]string{`"null"`, `"true"`, `"false"`}, token):
			return strings.Trim(token, `"`)
		}
		return token
	})
}
