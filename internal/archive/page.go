package archive

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"time"

	"github.com/lineup-mm/lineup/internal/platform/apierror"
)

const defaultPageSize, maxPageSize = 20, 100

// Page is a stretch of a listing. Its token holds the last row of the page before, not an offset, so a page costs the same
// however deep it is, and new rows shift none.
type Page struct {
	size  int
	after place
}

// place is where a row sorts.
type place struct {
	At       instant `json:"t"`
	ID       text    `json:"i"`
	Playlist text    `json:"p,omitempty"`
}

var endOfTime = instant(time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro())

// ParsePage takes a request's page_size and page_token.
func ParsePage(size int32, token string) (Page, error) {
	page := Page{size: int(cmp.Or(size, defaultPageSize)), after: place{At: endOfTime}}
	if page.size < 1 || page.size > maxPageSize {
		return Page{}, apierror.Field("page_size", "is %d; it must be from 1 to %d", size, maxPageSize)
	}
	if token == "" {
		return page, nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(decoded, &page.after) != nil || page.after.At < 1 || page.after.At >= endOfTime {
		return Page{}, apierror.Field("page_token", "is not a next_page_token of this listing")
	}
	return page, nil
}

// cut takes up to one more row than a page has, and returns the page and the token of the next.
func cut[T any](page Page, found []T, places []place) ([]T, string) {
	if len(found) <= page.size {
		return found, ""
	}
	token, _ := json.Marshal(places[page.size-1]) // It has only a number and strings.
	return found[:page.size], base64.RawURLEncoding.EncodeToString(token)
}
