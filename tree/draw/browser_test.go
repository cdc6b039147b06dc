package draw_test

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// A browser is a headless Chromium with one tab, driven through its DevTools pipe.
type browser struct {
	t       *testing.T
	to      *os.File
	from    *os.File
	replies *bufio.Reader
	session string
	calls   int
	loaded  bool
	page    string
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && runtime.GOOS != "windows" {
			return path
		}
	}
	t.Skip("skipped: needs chromium on PATH, and a system that can hand it pipes")
	return ""
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startBrowser(t *testing.T) *browser {
	// Chromium's helper processes outlive it for a moment, which would trip t.TempDir.
	path, profile := findChromium(t), must(os.MkdirTemp("", "eqtree-chromium"))
	cmd := exec.Command(path, "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--window-size=1100,760", "--user-data-dir="+profile)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	b := &browser{t: t}
	commands, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	from, replies, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	b.to, b.from, b.replies, cmd.ExtraFiles = to, from, bufio.NewReader(from), []*os.File{commands, replies}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		to.Close() // which tells it to quit
		stuck := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		_ = cmd.Wait() // how it quits says nothing about the page
		stuck.Stop()
		from.Close()
		os.RemoveAll(profile)
	})
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", object{}, nil)
	}
	return b
}

type object = map[string]any

type message struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

// receive reads one message, and fails the test on anything in the console and on
// any request but that for the page.
func (b *browser) receive() (m message) {
	b.t.Helper()
	if err := b.from.SetReadDeadline(time.Now().Add(2 * time.Minute)); err != nil {
		b.t.Fatal(err)
	}
	text, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	if err != nil {
		b.t.Fatalf("reading from Chromium: %v", err)
	}
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening":
		b.t.Errorf("%s: %.1000s", m.Method, m.Params)
	case "Network.requestWillBeSent":
		var event struct{ Request struct{ URL string } }
		if json.Unmarshal(m.Params, &event) != nil || event.Request.URL != b.page {
			b.t.Errorf("the page asked for %s", event.Request.URL)
		}
	}
	return m
}

func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.calls++
	request := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	must(b.to.Write(append(must(json.Marshal(request)), 0)))
	m := b.receive()
	for m.ID != b.calls {
		m = b.receive()
	}
	if m.Error != nil {
		b.t.Fatalf("%s: %s", method, m.Error)
	}
	if result != nil {
		if err := json.Unmarshal(m.Result, result); err != nil {
			b.t.Fatalf("%s gave %s: %v", method, m.Result, err)
		}
	}
}

// open shows a page, and reports to the given test from then on.
func (b *browser) open(t *testing.T, html []byte) {
	path := filepath.Join(t.TempDir(), "tree.html")
	if err := os.WriteFile(path, html, 0o666); err != nil {
		t.Fatal(err)
	}
	b.t, b.loaded, b.page = t, false, (&url.URL{Scheme: "file", Path: path}).String()
	b.call("Page.navigate", object{"url": b.page}, nil)
	for !b.loaded {
		b.receive()
	}
	b.settle()
}

// evaluate stores the value of a JavaScript expression, in which $ finds an element.
func (b *browser) evaluate(expression string, value any) {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	reply.Result.Value = value
	b.call("Runtime.evaluate", object{
		"expression": "(($) => " + expression + ")((selector) => document.querySelector(selector))", "returnByValue": true, "awaitPromise": true,
	}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%.60s: %.300s", expression, reply.ExceptionDetails)
	}
}

// settle waits until the page has drawn what it had in hand.
func (b *browser) settle() {
	b.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))", nil)
}

func (b *browser) text(selector string) (text string) {
	b.t.Helper()
	b.evaluate("$(`"+selector+"`).textContent", &text)
	return text
}

func (b *browser) wantText(selector, part string) {
	b.t.Helper()
	if text := b.text(selector); !strings.Contains(text, part) {
		b.t.Errorf("%s reads %q, which lacks %q", selector, text, part)
	}
}

// click presses the mouse at shares of an element's width and height.
func (b *browser) click(selector string, across, down float64) {
	var box struct{ X, Y, Width, Height float64 }
	b.evaluate("$(`"+selector+"`).getBoundingClientRect().toJSON()", &box)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", object{"type": kind, "x": box.X + across*box.Width, "y": box.Y + down*box.Height, "button": "left", "clickCount": 1}, nil)
	}
	b.settle()
}

// press focuses an element and types keys.
func (b *browser) press(selector string, keys ...string) {
	b.evaluate("$(`"+selector+"`).focus()", nil)
	for _, key := range keys {
		b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": key}, nil)
	}
	b.settle()
}
