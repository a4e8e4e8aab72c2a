package console

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// tab is one test's. An exception, a breach of the page's policy or a request to anywhere else fails that test.
type tab struct {
	*testing.T
	ctx     context.Context
	console string
}

func newTab(browser context.Context, t *testing.T, origin string) *tab {
	t.Helper()
	ctx, endTab := chromedp.NewContext(browser, chromedp.WithNewWindow(false))
	var listeners sync.WaitGroup
	t.Cleanup(func() {
		endTab()
		listeners.Wait()
	})
	b := &tab{t, ctx, origin + "/console/"}
	b.check(chromedp.Do(ctx))
	// Otherwise the console would rest in a tab that is behind another.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.check(err)
	run(b, chromedp.EmulateViewport(narrow, height))

	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	listeners.Go(func() {
		for message, err := range messages {
			// The browser logs each refused call, and some tests are about those.
			if err == nil && (message.IsException() || message.Type == chromedp.ConsoleError && message.Source != "network") {
				t.Errorf("the browser logged %v", message)
			}
		}
	})
	listeners.Go(func() {
		for sent, err := range requests {
			if err == nil && !strings.HasPrefix(sent.Request.URL, origin+"/") {
				t.Errorf("the page asked for %s", sent.Request.URL)
			}
		}
	})
	return b
}

func (b *tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	b.check(err)
	return result
}

// eval runs a script, with each %s replaced by a string literal.
func eval[T any](b *tab, script string, texts ...string) T {
	b.Helper()
	literals := make([]any, len(texts))
	for i, text := range texts {
		literals[i], _ = json.Marshal(text)
	}
	return run(b, chromedp.Evaluate[T](fmt.Sprintf(script, literals...)))
}

// await polls a script until it is true.
func (b *tab) await(script string, texts ...string) {
	b.Helper()
	for tick, deadline := time.Tick(100*time.Millisecond), time.Now().Add(rig.Patience); !eval[bool](b, "Boolean("+script+")", texts...); <-tick {
		if time.Now().After(deadline) {
			b.Fatalf("waited for %s %q on this page:\n%s", script, texts, eval[string](b, "document.body.innerText"))
		}
	}
}

// load loads the console afresh.
func (b *tab) load() {
	b.Helper()
	run(b, chromedp.Navigate(strings.TrimSuffix(b.console, "/")))
}

// visit goes to an address inside the console, such as /queues/duel.
func (b *tab) visit(address string) {
	b.Helper()
	eval[string](b, "location.hash = %s", address)
}

const withText = "[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))"

// sees waits for each text to be in some visible element that the selector matches.
func (b *tab) sees(selector string, texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.await(withText, selector, text)
	}
}

// press waits for a link or a button, and presses Enter on it.
func (b *tab) press(text string) {
	b.Helper()
	b.await("((e) => e && (e.focus(), document.activeElement === e))("+withText+")", "a[href]:not([tabindex]), button", text)
	b.keys("\r")
}

func (b *tab) keys(keys string) {
	b.Helper()
	run(b, chromedp.KeyEvent(keys))
}

// search uses nothing but the keyboard.
func (b *tab) search(id string) {
	b.Helper()
	// KeyEvent would go on to type the slash, which a real browser does not once the page has taken the key.
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"})
	b.check(err)
	b.keys(id + "\r")
}

const wide, narrow, height = 1280, 320, 720

func (b *tab) prefer(scheme string) {
	b.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.check(err)
}

const findFaults = `Object.entries({
	'scrolls sideways': document.documentElement.scrollWidth > innerWidth,
	'made an element of an id': document.querySelector('main img, main b, dialog img, dialog b'),
	'shows a value that is none': /undefined|NaN|Infinity|\bnull\b|\[object/.test(document.body.outerHTML),
	'has no single heading': document.querySelectorAll('h1').length !== 1,
}).filter(([, found]) => found).map(([fault]) => fault)`

// inspect checks what must hold on every page. Tabs are narrow, which is the harder case and the quicker to draw.
func (b *tab) inspect(name string) {
	b.Helper()
	if faults := eval[[]string](b, findFaults); len(faults) > 0 {
		b.Errorf("%s: %q", name, faults)
	}
	folder := os.Getenv("LINEUP_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, view := range []struct {
		width  int64
		scheme string
	}{{wide, "light"}, {narrow, "dark"}} {
		b.prefer(view.scheme)
		run(b, chromedp.EmulateViewport(view.width, height))
		b.check(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, view.width)), run(b, chromedp.FullScreenshot(100)), 0o600))
	}
}
