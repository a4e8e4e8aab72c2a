//go:build unix

package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/lineup-mm/lineup/tests/internal/chromium"
	"github.com/lineup-mm/lineup/tests/internal/rig"
)

func TestTheGameIsPlayedInTwoTabs(t *testing.T) {
	browser := chromium.Start(t)
	site, lineup, pressCtrlC := startGame(t)
	const foxName, owlName = "fox", "<b>owl</b> 🦉/#?"
	fox, owl := openGame(browser, t, site, foxName), openGame(browser, t, site, owlName)
	both := []*gameTab{fox, owl}
	round := func(foxHand, owlHand string) {
		fox.click(foxHand)
		owl.click(owlHand)
		fox.await("document.getElementById('rival-hand').textContent === %s || document.getElementById('game').hidden", owlHand)
	}
	meet := func(stakes string) {
		for _, tab := range both {
			tab.sees("check", "Match found")
			tab.shoot("check")
			tab.click("accept")
		}
		fox.sees("rival-name", owlName)
		owl.sees("stakes", stakes)
	}

	fox.click("find")
	fox.click("cancel")
	fox.sees("rank", "Unranked")
	fox.click("find")
	owl.click("find")
	meet("Ranked")
	round("rock", "rock")
	round("paper", "scissors")
	// A reload takes the seat back, and is not held against the player.
	fox.visit(site)
	fox.sees("rival-wins", "1")
	round("paper", "rock")
	fox.shoot("game")
	round("scissors", "paper")
	fox.sees("outcome", "You won")
	owl.sees("outcome", "You lost")
	// These follow from Glicko-2 for two newcomers, less two deviations.
	fox.sees("change", "800 → 1082")
	fox.sees("rank", "Stone · 1082")
	owl.sees("rank", "Pebble · 757")
	owl.sees("leaders", owlName)
	fox.shoot("result")

	fox.click("create")
	fox.await("document.getElementById('code').textContent")
	owl.submit("join", "00000000")
	owl.sees("notice", "code")
	owl.submit("join", strings.ToLower(evaluate[string](fox, "document.getElementById('code').textContent")))
	fox.sees("members", "fox and "+owlName)
	fox.shoot("party")
	fox.click("friendly")
	meet("unrated")
	round("rock", "paper")
	round("scissors", "rock")
	owl.sees("outcome", "You won")
	owl.sees("change", "unrated")
	owl.sees("rank", "Pebble · 757")

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+lineup+"/v1/players/fox", nil)
	must(t, err)
	reply, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, reply.Body.Close())
	rig.Equal(t, "the status of a call with no token", reply.StatusCode, http.StatusUnauthorized)

	pressCtrlC()
	fox.sees("notice", "Reconnecting")
}

// startGame runs the tutorial's one command as a terminal would, in a process group of its own.
func startGame(t *testing.T) (site, lineup string, pressCtrlC func()) {
	t.Helper()
	site, lineup = rig.Address(t), rig.Address(t)
	_, port, err := net.SplitHostPort(site)
	must(t, err)
	words := strings.Fields(codeBlocks(t, "docs/first-game.md", "sh")[0])
	cmd := exec.Command(need(t, words[0]), words[1:]...) //nolint:noctx // Its whole group is ended below.
	cmd.Env = append(os.Environ(), "PORT="+port, "LINEUP_HTTP="+lineup, "LINEUP_DATA="+t.TempDir())
	if rig.Race() {
		// The build then finds the packages that were compiled for the tests.
		cmd.Env = append(cmd.Env, "GOFLAGS="+strings.TrimSpace(runIn(t, ".", "go", "env", "GOFLAGS"))+" -race")
	}
	var output transcript
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = checkout(t, "."), &output, &output, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	// Wait returns once every process that has the command's output is gone.
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		_ = cmd.Wait() // A signal ends it.
	}()
	t.Cleanup(func() {
		if err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
			t.Log(err)
		}
		<-gone
		if t.Failed() {
			t.Logf("%v wrote:\n%s", cmd, &output)
		}
	})
	// It may have all of Lineup to compile, so only the test's own limit bounds this wait.
	for tick := time.Tick(100 * time.Millisecond); !strings.Contains(output.String(), "Open http://"+site); {
		select {
		case <-tick:
		case <-gone:
			t.Fatal("the command ended")
		}
	}
	return "http://" + site, lineup, func() {
		must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
		select {
		case <-gone:
		case <-time.After(rig.Patience):
			t.Fatal("Ctrl-C left something running")
		}
	}
}

// gameTab is one player's. An exception, or an error that the page logs, fails the test.
type gameTab struct {
	*testing.T
	ctx context.Context
}

func openGame(browser context.Context, t *testing.T, site, name string) *gameTab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(false))
	var listener sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		listener.Wait()
	})
	must(t, chromedp.Do(ctx))
	// Otherwise the tab that is behind would rest.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	must(t, err)
	messages := chromedp.Console(ctx)
	listener.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Type == chromedp.ConsoleError && message.Source != "network") {
				t.Errorf("the browser logged %v", message)
			}
		}
	})
	tab := &gameTab{t, ctx}
	act(tab, chromedp.EmulateViewport(480, 760))
	tab.visit(site)
	tab.shoot("welcome")
	tab.submit("login", name)
	tab.sees("me", name)
	return tab
}

func act[T any](tab *gameTab, action chromedp.Action[T]) T {
	tab.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, rig.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	must(tab, err)
	return result
}

// evaluate runs a script, with each %s replaced by a string literal.
func evaluate[T any](tab *gameTab, script string, texts ...string) T {
	tab.Helper()
	literals := make([]any, len(texts))
	for i, text := range texts {
		literals[i], _ = json.Marshal(text)
	}
	return act(tab, chromedp.Evaluate[T](fmt.Sprintf(script, literals...)))
}

func (tab *gameTab) await(script string, texts ...string) {
	tab.Helper()
	for tick, deadline := time.Tick(50*time.Millisecond), time.Now().Add(rig.Patience); !evaluate[bool](tab, "Boolean("+script+")", texts...); <-tick {
		if time.Now().After(deadline) {
			tab.Fatalf("waited for %s %q on this page:\n%s", script, texts, evaluate[string](tab, "document.body.innerText"))
		}
	}
}

func (tab *gameTab) visit(url string) {
	tab.Helper()
	act(tab, chromedp.Navigate(url))
}

func (tab *gameTab) sees(id, text string) {
	tab.Helper()
	tab.await("((e) => e.checkVisibility() && e.textContent.includes(%s))(document.getElementById(%s))", text, id)
}

func (tab *gameTab) click(id string) {
	tab.Helper()
	tab.await("((e) => e.checkVisibility() && e.matches(':enabled') && (e.click(), true))(document.getElementById(%s))", id)
}

func (tab *gameTab) submit(id, text string) {
	tab.Helper()
	tab.await("((e) => e.checkVisibility() && (e[0].value = %s, e.requestSubmit(), true))(document.getElementById(%s))", text, id)
}

func (tab *gameTab) shoot(name string) {
	tab.Helper()
	if folder := os.Getenv("LINEUP_TEST_SCREENSHOTS"); folder != "" {
		_, err := chromedp.Call(tab.ctx, page.BringToFront, cdp.Empty{})
		must(tab, err)
		must(tab, os.WriteFile(filepath.Join(folder, "game-"+name+".png"), act(tab, chromedp.FullScreenshot(100)), 0o600))
	}
}
