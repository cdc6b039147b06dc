package tree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"eqtree/internal/atomicfile"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/build"
)

// MaxParts is the most parts that Split makes: Join keeps them all open.
const MaxParts = 4096

var errSplitPruner = errors.New("a build with a Pruner cannot be split into parts; use a built-in strategy")

// Split divides a build into parts of about equal work, and writes them to a folder
// as part-1.eqp and so on. Each holds all that BuildPart needs. Of the options,
// Strategy and Compress go into the parts.
func Split(ctx context.Context, model *network.Model, spec *invariants.Spec, parts int, folder string, options BuildOptions) (paths []string, err error) {
	if parts < 1 || parts > MaxParts {
		return nil, fmt.Errorf("the number of parts must be from 1 to %d, not %d", MaxParts, parts)
	}
	if options.Pruner != nil {
		return nil, errSplitPruner
	}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name a folder for the parts", folder)
	}
	b, err := newBuilder(ctx, model, spec, options)
	if err != nil {
		return nil, err
	}
	plan, err := stream.Call(ctx, func() ([][]string, error) { return b.job.Plan(ctx, parts) })
	if err != nil {
		return nil, b.explain(ctx, err, 0)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fault.NoAnswer(err)
	}
	unlock, err := claim(filepath.Join(folder, "part-1.eqp"), options) // every split writes that one
	if err != nil {
		return nil, err
	}
	defer unlock()
	part := build.Part{
		Format: workFormat, Split: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(b.identity(), "%s %q", b.options.Compress, plan))),
		Parts: parts, Strategy: string(b.options.Strategy), Compress: string(b.options.Compress), Header: b.header.Encode(),
	}
	for i, prefixes := range plan {
		part.Number, part.Prefixes = i+1, prefixes
		paths = append(paths, filepath.Join(folder, fmt.Sprintf("part-%d.eqp", part.Number)))
		if err := atomicfile.Write(ctx, paths[i], func(w io.Writer) error { return part.Write(ctx, w, build.NewLedger()) }); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// IsPart reports whether a file that starts with these bytes is a part, built or not.
func IsPart(start []byte) bool { return bytes.HasPrefix(start, []byte(build.PartMagic)) }

// A PartSummary describes a built part.
type PartSummary struct {
	Number, Parts int // it is part Number of Parts, from 1
	Regions       int64
	Domain        string // in one line
}

// BuildPart builds one part from Split, and writes the result as Build does. The
// part's own Strategy and Compress take the place of the options'.
func BuildPart(ctx context.Context, partPath, path string, options BuildOptions) (*PartSummary, error) {
	part, file, err := openPart(partPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if part.Built {
		return nil, fmt.Errorf("%s is built already; give it to `eqtree join`", partPath)
	}
	unlock, err := claim(path, options)
	if err != nil {
		return nil, err
	}
	defer unlock()
	b, err := partBuilder(ctx, part, options)
	if err == nil {
		err = part.ReadInto(ctx, build.NewLedger(), b.job)
	}
	if err != nil {
		return nil, partError(partPath, err)
	}
	b.share = fmt.Sprint(part.Split, part.Number)
	ledger, err := b.openLedger(ctx, path)
	if err != nil {
		return nil, err
	}
	if _, err = b.run(ctx, ledger, part.Prefixes); err == nil {
		part.Built = true
		err = atomicfile.Write(ctx, path, func(w io.Writer) error { return part.Write(ctx, w, ledger) })
	}
	if err := b.closeLedger(ledger, path, err); err != nil {
		return nil, err
	}
	return &PartSummary{part.Number, part.Parts, ledger.Regions(), b.spec.Summary}, nil
}

// Join writes the tree of a split's built parts, given in any order: the same
// bytes that Build would have written.
func Join(ctx context.Context, builtPaths []string, path string, options BuildOptions) (*Summary, error) {
	unlock, err := claim(path, options)
	if err != nil {
		return nil, err
	}
	defer unlock()
	j := joining{options: options, ledger: build.NewLedger(), seen: map[int]string{}}
	for _, builtPath := range builtPaths {
		part, file, err := openPart(builtPath)
		if err == nil {
			defer file.Close()
			err = j.add(ctx, builtPath, part)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		j.faults = append(j.faults, err)
	}
	if err := errors.Join(append(j.faults, j.missing())...); err != nil {
		return nil, err
	}
	return j.builder.write(ctx, j.ledger, build.Work{}, toFile(ctx, path))
}

// A joining collects built parts, and all that is wrong with them.
type joining struct {
	options   BuildOptions
	first     *build.Part
	firstPath string
	builder   *builder
	ledger    *build.Ledger
	seen      map[int]string
	faults    []error
}

func (j *joining) add(ctx context.Context, path string, part *build.Part) (err error) {
	if j.first == nil {
		if j.builder, err = partBuilder(ctx, part, j.options); err != nil {
			return partError(path, err)
		}
		j.first, j.firstPath = part, path
	}
	part.Header = nil
	switch earlier, repeated := j.seen[part.Number]; {
	case part.Split != j.first.Split:
		return fmt.Errorf("%s is from another job than %s; join the parts of one split", path, j.firstPath)
	case !part.Built:
		return fmt.Errorf("%s is not built yet; run `eqtree build` on it, and join the result", path)
	case repeated:
		return fmt.Errorf("%s repeats part %d, which %s holds; name each part once", path, part.Number, earlier)
	}
	j.seen[part.Number] = path
	return partError(path, part.ReadInto(ctx, j.ledger, j.builder.job))
}

func (j *joining) missing() error {
	if j.first == nil {
		return errors.New("there is no built part to join")
	}
	var numbers []string
	for number := 1; number <= j.first.Parts; number++ {
		if _, ok := j.seen[number]; !ok {
			numbers = append(numbers, strconv.Itoa(number))
		}
	}
	if numbers == nil {
		return nil
	}
	return fmt.Errorf("missing of the %d parts: part %s; build and add each", j.first.Parts, strings.Join(numbers, ", "))
}

func openPart(path string) (*build.Part, *os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is a folder or a pipe; name the files of the parts", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fault.Unreadable(path, err)
	}
	part, err := readPart(file)
	if err != nil {
		file.Close()
		return nil, nil, partError(path, err)
	}
	return part, file, nil
}

func readPart(file io.ReaderAt) (*build.Part, error) {
	magic := make([]byte, len(build.PartMagic))
	if n, _ := file.ReadAt(magic, 0); !IsPart(magic[:n]) {
		return nil, errors.New("it is not a part; `eqtree split` makes parts, and `eqtree build` builds them")
	}
	part, err := build.ReadPart(file)
	switch {
	case err != nil:
		return nil, err
	case part.Format != workFormat:
		return nil, errors.New("it is from another release of eqtree; split, build and join with one release")
	case part.Parts > MaxParts:
		return nil, build.ErrDamagedPart
	}
	return part, nil
}

func partError(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, build.ErrDamagedPart):
		return fmt.Errorf("%s: %w; copy or make it again", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func partBuilder(ctx context.Context, part *build.Part, options BuildOptions) (*builder, error) {
	if options.Pruner != nil {
		return nil, errSplitPruner
	}
	header, err := treefile.DecodeHeader(part.Header)
	if err != nil {
		return nil, build.ErrDamagedPart
	}
	spec, err := stream.Call(ctx, func() (*invariants.Spec, error) { return parseDomain(header) })
	if err != nil {
		return nil, err
	}
	options.Strategy, options.Compress = Strategy(part.Strategy), Compression(part.Compress)
	b, err := newBuilder(ctx, &network.Model{Network: header.Network, Assumed: header.Assumed}, spec, options)
	if err != nil {
		return nil, err
	}
	for _, note := range header.Assumed { // whoever builds or joins the parts has not seen the model read
		b.options.Warn(notation.Assumed + note)
	}
	return b, nil
}
