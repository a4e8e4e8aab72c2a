package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func send(t *testing.T, method, path, etag string) *httptest.ResponseRecorder {
	t.Helper()
	request, reply := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	Beside(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })).ServeHTTP(reply, request)
	return reply
}

func TestEveryFileIsServedUnderThePolicy(t *testing.T) {
	err := fs.WalkDir(assets, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := root + strings.TrimPrefix(name, "assets")
		reply := send(t, http.MethodGet, path, "")
		if header := reply.Header(); reply.Code != http.StatusOK || header.Get("Content-Type") == "" || header.Get("Content-Security-Policy") != policy {
			t.Errorf("%s: %d, %v", path, reply.Code, header)
		}
		if again := send(t, http.MethodGet, path, reply.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s is sent again to a browser that has it: %d", path, again.Code)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOtherRequests(t *testing.T) {
	for request, want := range map[string]int{
		"GET /console/":              http.StatusOK,
		"HEAD /console/":             http.StatusOK,
		"GET /console":               http.StatusFound,
		"POST /console/":             http.StatusMethodNotAllowed,
		"GET /console/pages":         http.StatusNotFound,
		"GET /console/../console.go": http.StatusNotFound,
		"GET /console/tsconfig.json": http.StatusNotFound,
		"GET /consoles":              http.StatusTeapot,
		"POST /v1/tickets":           http.StatusTeapot,
	} {
		method, path, _ := strings.Cut(request, " ")
		if got := send(t, method, path, "").Code; got != want {
			t.Errorf("%s: got %d, want %d", request, got, want)
		}
	}
}
