//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"eqtree/internal/testkit"
)

func TestOneWriterAtATime(t *testing.T) {
	model := saveWeights(t, testkit.Network(testkit.Rand(1), 3, 56, 56, 1).Layers...)
	source, parts := []string{model, "--box", "-2:2,-2:2,-2:2", "--strategy", "simplex"}, t.TempDir()
	cli(t, slices.Concat([]string{"split", "--parts", "1", "-o", parts}, source)...).want(0)
	part, built := filepath.Join(parts, "part-1.eqp"), filepath.Join(parts, "part-1.eqb")
	cli(t, "build", part, "-o", built).want(0)
	whole := filepath.Join(parts, "whole.eqt")
	cli(t, "join", built, "-o", whole).want(0)

	for name, source := range map[string][]string{"tree": source, "part": {part}} {
		t.Run(name, func(t *testing.T) {
			folder, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
			if err := os.Symlink(folder, link); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(folder, "out")
			build := slices.Clip(slices.Concat([]string{"build"}, source, []string{"--workers", "2", "-o"}))
			killed := false
			code, _ := crawl(t, "", append(build, path), func(first *os.Process) {
				if info, err := os.Stat(path + ".partial"); err != nil || info.Size() < 2000 || killed {
					return
				}
				before := readWhole(t, path+".partial")
				for _, second := range [][]string{
					append(build, path, "--resume"), append(build, path), append(build, filepath.Join(link, "out")), {"join", built, "-o", path},
				} {
					command := child(`exec "$@"`, second...)
					if said, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != exitBadInput || !strings.Contains(string(said), "another eqtree is writing it") {
						t.Errorf("the second writer %q exited %d: %s", second, command.ProcessState.ExitCode(), said)
					}
				}
				if !strings.HasPrefix(readWhole(t, path+".partial"), before) {
					t.Error("a second writer changed the first one's work")
				}
				killed = first.Signal(syscall.SIGKILL) == nil
			})
			if !killed || code != -1 {
				t.Fatalf("the first writer exited %d before it was killed", code)
			}
			if resumed := cli(t, append(build, path, "--resume")...).want(0); strings.Contains(resumed.stderr, "warning") {
				t.Errorf("the resumed build warns: %s", resumed.stderr)
			}
			result := path
			if name == "part" { // the records of a part depend on the scheduling, and its tree does not
				result = filepath.Join(parts, "joined.eqt")
				cli(t, "join", path, "-o", result).want(0)
			}
			if files, _ := os.ReadDir(folder); readWhole(t, result) != readWhole(t, whole) || len(files) != 1 {
				t.Errorf("the resumed tree differs, or more is left than it: %v", files)
			}
		})
	}
}

func TestAnOpenDescriptorIsWrittenInPlace(t *testing.T) {
	_, _, tree := hingeFiles(t)
	text := cli(t, "export", tree).want(0).stdout
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink("/dev/stdout", link); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ output, script, want string }{
		{"/dev/stdout", `"$@" >>log`, "older\n" + text},
		{link, `"$@" >>log`, "older\n" + text},
		{"/dev/fd/3", `"$@" 3>>log`, "older\n" + text},
		{"/dev/stdout", `{ echo before; "$@"; echo after; } >log`, "before\n" + text + "after\n"},
		{"/dev/stdout", `"$@" | cat >log`, text},
	} {
		log := writeFile(t, "log", "older\n")
		command := child(c.script, "export", tree, "--format", "text", "-o", c.output)
		command.Dir = filepath.Dir(log)
		if said, err := command.CombinedOutput(); err != nil || readWhole(t, log) != c.want {
			t.Errorf("-o %s in %s left\n%s\nand said %s (%v)", c.output, c.script, readWhole(t, log), said, err)
		}
	}
}
