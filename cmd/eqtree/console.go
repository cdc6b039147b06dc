package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"eqtree/internal/display"
)

const (
	barDelay    = 300 * time.Millisecond // a quicker run shows no bar
	barInterval = 100 * time.Millisecond
	barCells    = 24
)

// A console is stderr, where messages and a progress bar take turns. It is safe
// for concurrent use.
type console struct {
	mutex   sync.Mutex
	out     io.Writer
	columns int // of the terminal, or 0 where there is none
	shown   int // characters of the bar now on the screen
	started time.Time
	drawn   time.Time
}

func newConsole(out io.Writer) *console {
	c := &console{out: out, started: time.Now()}
	if isTerminal(out) && os.Getenv("TERM") != "dumb" {
		if c.columns, _, _ = term.GetSize(int(out.(*os.File).Fd())); c.columns <= 0 {
			c.columns = 80
		}
	}
	return c
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (c *console) Write(data []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.erase()
	return c.out.Write(data)
}

// progress shows, on a terminal only, that the given fraction of the work is
// done; a negative one is unknown. It adds the time left, unless detail ends with
// that. It may be called often.
func (c *console) progress(fraction float64, detail string) {
	if c.columns == 0 {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	if now.Sub(c.started) < barDelay || now.Sub(c.drawn) < barInterval {
		return
	}
	line := []rune(barLine(fraction, display.Clean(detail), now.Sub(c.started)))
	line = line[:min(len(line), c.columns-1)]
	fmt.Fprintf(c.out, "\r%-*s", c.shown, string(line))
	c.shown, c.drawn = len(line), now
}

// clearBar removes the progress bar, as is needed before printing to stdout.
func (c *console) clearBar() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.erase()
}

func (c *console) erase() {
	if c.shown > 0 {
		fmt.Fprintf(c.out, "\r%*s\r", c.shown, "")
		c.shown = 0
	}
}

func barLine(fraction float64, detail string, elapsed time.Duration) string {
	if !(fraction >= 0) {
		return fmt.Sprintf("%s, %v", detail, elapsed.Round(time.Second))
	}
	fraction = min(fraction, 1)
	line := fmt.Sprintf("[%-*s] %2d%%  %s", barCells, strings.Repeat("=", int(fraction*barCells)), int(100*fraction), detail)
	if strings.HasSuffix(detail, " left") {
		return line
	}
	if left := elapsed.Seconds() * (1 - fraction) / fraction; left >= 1 && left < 1e8 {
		line += fmt.Sprintf(", about %v left", time.Duration(left)*time.Second)
	}
	return line
}
