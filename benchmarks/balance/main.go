// Command balance measures how evenly `eqtree split` divides a build. It builds a
// model once whole and once in parts, one process at a time on one worker, and
// prints CPU seconds.
//
//	go run ./benchmarks/balance [--parts N] [--binary PATH] MODEL [SPEC...] [FLAG...]
//
// MODEL and all that follows go to both `eqtree build` and `eqtree split`.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/pflag"
)

// An experiment runs eqtree in a temporary folder. After an error, it runs nothing more.
type experiment struct {
	ctx         context.Context
	binary, dir string
	err         error
}

func main() {
	parts := pflag.Int("parts", 256, "how many parts to make")
	binary := pflag.String("binary", "", "the eqtree to measure (default: compile this module's)")
	pflag.SetInterspersed(false)
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := measure(ctx, *binary, *parts, pflag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "balance:", err)
		os.Exit(2)
	}
}

func measure(ctx context.Context, binary string, parts int, source []string) error {
	if len(source) == 0 || parts < 1 {
		return errors.New("usage: go run ./benchmarks/balance [--parts N] [--binary PATH] MODEL [SPEC...] [FLAG...]")
	}
	dir, err := os.MkdirTemp("", "eqtree-balance-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	e := &experiment{ctx: ctx, binary: binary, dir: dir}
	if binary == "" {
		e.binary = e.path("eqtree.exe")
		e.run("go", "build", "-o", e.binary, "eqtree/cmd/eqtree")
	}
	split := e.eqtree("split", source, "--parts", strconv.Itoa(parts), "-o", dir)
	var built []string
	var seconds []float64
	total := 0.0
	for i := 1; i <= parts && e.err == nil; i++ {
		part := e.path(fmt.Sprintf("part-%d", i))
		built = append(built, part+".eqb")
		seconds = append(seconds, e.eqtree("build", []string{part + ".eqp"}, "--workers", "1", "-o", part+".eqb"))
		total += seconds[i-1]
	}
	join := e.eqtree("join", built, "--workers", "1", "-o", e.path("joined.eqt"))
	single := e.eqtree("build", source, "--workers", "1", "-o", e.path("single.eqt"))
	if same := e.digest("joined.eqt") == e.digest("single.eqt"); e.err != nil {
		return e.err
	} else if !same {
		return errors.New("the joined tree differs from the single build's")
	}
	slices.Sort(seconds)
	fmt.Printf("CPU seconds for %s in %d parts; the two trees are identical\n", source[0], parts)
	fmt.Printf("single build   %9.3f\n", single)
	fmt.Printf("split          %9.3f\n", split)
	fmt.Printf("all parts      %9.3f  %.3f times the single build\n", total, total/single)
	fmt.Printf("longest part   %9.3f  %.2f%% of all parts (even: %.2f%%)\n", seconds[parts-1], 100*seconds[parts-1]/total, 100/float64(parts))
	fmt.Printf("median part    %9.3f\n", seconds[parts/2])
	fmt.Printf("join           %9.3f\n", join)
	fmt.Printf("altogether     %9.3f  %.3f times the single build\n", split+total+join, (split+total+join)/single)
	return nil
}

func (e *experiment) path(name string) string { return filepath.Join(e.dir, name) }

func (e *experiment) eqtree(command string, args []string, flags ...string) float64 {
	return e.run(e.binary, slices.Concat([]string{command}, args, flags)...)
}

// run returns the user and system time of a program.
func (e *experiment) run(program string, args ...string) float64 {
	if e.err != nil {
		return 0
	}
	command := exec.CommandContext(e.ctx, program, args...)
	if output, err := command.CombinedOutput(); err != nil {
		e.err = fmt.Errorf("%s %s: %w\n%s", program, args[0], err, output)
		return 0
	}
	return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
}

func (e *experiment) digest(name string) string {
	if e.err != nil {
		return ""
	}
	var file *os.File
	if file, e.err = os.Open(e.path(name)); e.err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	_, e.err = io.Copy(hash, file)
	return string(hash.Sum(nil))
}
