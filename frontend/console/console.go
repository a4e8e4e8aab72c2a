// Package console serves the operator's console: static files that call the public API from the browser.
//
// The files hold no data, so they need no credential. All that the console shows comes from calls that do.
package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"
)

const root = "/console"

// policy allows the console's own files and API, and nothing inline. Trusted Types make the browser refuse
// to parse any string as markup, so a player's id stays text even if a script forgets that.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed assets
var assets embed.FS

// contentTypes is fixed, since a browser refuses a module of the wrong type and the system's table may have any.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Beside serves the console at /console/, and passes every other request to api.
func Beside(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, inside := strings.CutPrefix(r.URL.Path, root+"/")
		switch {
		case !inside && r.URL.Path != root:
			api.ServeHTTP(w, r)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "the console's files can only be read", http.StatusMethodNotAllowed)
		case !inside:
			// Like every address in the console it is relative, so that a proxy may put a prefix on Lineup's paths.
			w.Header().Set("Location", path.Base(root)+"/")
			w.WriteHeader(http.StatusFound)
		default:
			serveFile(w, r, cmp.Or(name, "index.html"))
		}
	})
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	content, err := assets.ReadFile("assets/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	// A browser asks every time, so an upgrade shows at the next load.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
