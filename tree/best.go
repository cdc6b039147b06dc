package tree

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"eqtree/internal/treefile"
	"eqtree/tree/internal/best"
	"eqtree/tree/internal/build"
)

const (
	// maxBestSize is the largest encoded tree that Best searches, some twenty million
	// leaves. It holds up to three copies in memory.
	maxBestSize = 256 << 20
	// copyTime is how long past a deadline a finished tree may take to be copied.
	// After that the build stops, and can be resumed.
	copyTime = 700 * time.Millisecond
)

// compress takes assembled nodes to the level that the options ask for, and adds
// its stages to the summary.
func (b *builder) compress(ctx context.Context, nodes *build.Tree, summary *Summary) (*treefile.Subtree, func(io.Writer) error, error) {
	tooLarge := b.options.Compress == Best && nodes.Root.Size > maxBestSize
	if tooLarge {
		b.options.Warn(fmt.Sprintf("--compress best searches trees of up to %d MB, so this one is only merged", maxBestSize>>20))
	}
	if tooLarge || b.options.Compress != Best {
		return &nodes.Root, func(w io.Writer) error { return nodes.WriteNodes(ctx, w) }, nil
	}
	copying, stop := best.Outlast(ctx, copyTime)
	defer stop()
	merged := bytes.NewBuffer(make([]byte, 0, nodes.Root.Size+bytes.MinRead))
	if err := nodes.WriteNodes(copying, merged); err != nil {
		return nil, nil, err
	}
	job := best.Job{Network: b.header.Network, Domain: b.job.Domain(), Regions: nodes.Tally.Regions, Workers: b.options.Workers}
	result, err := job.Compress(ctx, best.Tree{Subtree: nodes.Root, Data: merged.Bytes()})
	if err != nil {
		return nil, nil, err
	}
	if result.Hurried {
		b.options.Warn("time ran out during --compress best; the tree is exact, and more time may make it smaller")
	}
	summary.Stages = append(summary.Stages, Stage{"boundary", result.Sketched}, Stage{string(Best), result.Leaves})
	return &result.Subtree, func(w io.Writer) error {
		_, err := w.Write(result.Data)
		return err
	}, nil
}
