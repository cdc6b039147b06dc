package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Each holder removes the lock's file, which the others may just have opened.
func TestALockNeverHasTwoHolders(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("é", 127))
	var holders, turns atomic.Int32
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 2000 {
				unlock, err := Lock(path)
				if err != nil {
					if !errors.Is(err, ErrBusy) {
						t.Error(err)
						return
					}
					continue
				}
				if turns.Add(1); holders.Add(1) != 1 {
					t.Error("two writers hold the lock")
				}
				_, _ = os.Stat(path) // gives the others time
				holders.Add(-1)
				unlock()
			}
		})
	}
	writers.Wait()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 || turns.Load() < 2 {
		t.Errorf("%d turns left %v", turns.Load(), left)
	}
}

func TestALinkSharesTheLockOfItsTarget(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o666), os.Symlink(target, link)); err != nil {
		t.Skipf("skipped: needs symbolic links: %v", err)
	}
	for _, pair := range [][2]string{{target, link}, {link, target}, {link, link}} {
		unlock, err := Lock(pair[0])
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Lock(pair[1]); !errors.Is(err, ErrBusy) {
			t.Errorf("locking %s after %s gave %v", pair[1], pair[0], err)
		}
		unlock()
	}
}
