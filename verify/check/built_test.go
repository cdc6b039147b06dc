package check_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/verify/check"
)

// built returns the builder's tree file, or the builder's refusal.
func built(t *testing.T, net *network.Network, domain string, options tree.BuildOptions) ([]byte, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tree.eqt")
	if _, err := tree.Build(context.Background(), &network.Model{Network: net}, parse(t, net, domain), path, options); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data, nil
}

func decode(t *testing.T, data []byte) *node {
	t.Helper()
	file, err := treefile.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var read func(treefile.Ref) *node
	read = func(ref treefile.Ref) *node {
		n, err := file.Node(ref)
		if err != nil {
			t.Fatal(err)
		} else if n.IsLeaf() {
			return &node{Label: n.Label, signs: ref.Signs}
		}
		return &node{n.Label, ref.Signs, read(n.Then), read(n.Else)}
	}
	return read(file.Root).clone()
}

// misscale multiplies some units' weights by huge or tiny factors.
func misscale(rng *rand.Rand, net *network.Network) {
	for _, l := range net.Layers {
		for i := range l.Out {
			factor := math.Ldexp(1, (rng.IntN(3)-1)*rng.IntN(80))
			for j := range l.Row(i) {
				l.Row(i)[j] *= factor
			}
			l.Bias[i] *= []float64{factor, factor, 1, 0}[rng.IntN(4)]
		}
	}
}

func TestEveryKindOfBuiltTreePasses(t *testing.T) {
	kinds := []tree.BuildOptions{
		{Compress: tree.Prune}, {Compress: tree.Merge}, {Compress: tree.Best},
		{Strategy: tree.Simplex}, {Strategy: tree.After}, {Strategy: tree.Interval}, {Strategy: tree.None},
	}
	checked := 0
	for seed := range *seeds {
		rng := testkit.Rand(seed)
		net := randomNetwork(rng, 3)
		if seed%4 == 0 {
			misscale(rng, net)
		}
		domain := fmt.Sprintf("input a%s\ninput b%s\ninput c%s\nvar v in [-1, 1]\nbool p, q\n",
			ranges[rng.IntN(len(ranges))], ranges[rng.IntN(len(ranges))], []string{"", " in [-3, 3]", " int in [-2, 2]"}[rng.IntN(3)])
		for range rng.IntN(3) {
			domain += "assume " + randomCondition(rng, rng.IntN(3), "a", "b", "c", "a", "b", "v", "y1") + "\n"
		}
		options := kinds[seed%len(kinds)]
		data, err := built(t, net, domain, options)
		if err != nil {
			if _, own := checkBytes(encode(t, net, domain, fullTree(net), nil), check.Options{}); !errors.Is(own, check.ErrEmptyDomain) {
				t.Fatalf("seed %d: the builder says %v, and the checker %v", seed, err, own)
			}
			continue
		}
		result, err := checkBytes(data, check.Options{Model: net})
		if errors.Is(err, check.ErrEmptyDomain) && (options.Strategy == tree.None || options.Strategy == tree.Interval) {
			continue // these strategies do not look at the outputs
		} else if err != nil || result.Failure != nil {
			t.Fatalf("seed %d, %+v: %+v, %v, on the domain\n%s", seed, options, result, err, domain)
		}
		checked++
	}
	if checked < *seeds/2 {
		t.Errorf("only %d domains had a point", checked)
	}
}

// In general position, merge leaves no rule between two leaves that can go.
func TestEveryDroppedRuleIsMissed(t *testing.T) {
	const domain = "input a in [-2, 2]\ninput b in [-2, 2]\ninput c in [-2, 2]"
	net := testkit.Network(testkit.Rand(3), 3, 5, 4, 1)
	for i := range net.Layers[0].Slopes {
		net.Layers[0].Slopes[i] = 0.125
	}
	data, err := built(t, net, domain, tree.BuildOptions{Compress: tree.Merge})
	if err != nil {
		t.Fatal(err)
	}
	root, dropped := decode(t, data), 0
	for _, n := range root.all() {
		if !n.IsLeaf() && n.then.IsLeaf() && n.otherwise.IsLeaf() {
			whole := *n
			*n = *n.otherwise
			if verdict(t, net, domain, root) == nil {
				t.Errorf("the tree passes without rule %d", dropped)
			}
			*n, dropped = whole, dropped+1
		}
	}
	if f := verdict(t, net, domain, root); f != nil || dropped < 10 {
		t.Errorf("the whole tree gives %+v, and %d rules were dropped", f, dropped)
	}
}
